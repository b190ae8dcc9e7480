#include "sim/access/buffer.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/state/fault.h"
#include "sim/state/scratch.h"

namespace gfxsim::sim {
namespace {

using isa::Feature;
using isa::Quirk;

uint64_t less(uint64_t limit, uint64_t by) { return limit - std::min(limit, by); }

/// Older range checks look only at where a dword of a plain load or store starts.
unsigned overhang(const ir::Access& access) {
  return is_checked_whole(access) ? 0 : std::min<unsigned>(access.bytes, 4) - 1;
}

/// With a 64-bit address, the descriptor only adds its base, modulo 2^48. LLVM puts a negative
/// constant there, whose upper bits fill the fields of the stride and the swizzle.
BufferDescriptor descriptor_of(const Wave& wave, const isa::Target& target,
                               const ir::BufferAddress& address) {
  auto descriptor = BufferDescriptor::read(target.generation, wave.frame + address.descriptor);
  if (address.addr64) {
    descriptor.base = static_cast<uint64_t>(static_cast<int64_t>(descriptor.base << 16) >> 16);
    descriptor.stride = 0;
    descriptor.element_bytes = 0;
  }
  return descriptor;
}

}  // namespace

[[gnu::flatten]] Buffer::Buffer(const Wave& wave, const ir::Access& access)
    : wave_(wave),
      access_(access),
      address_(*access.address_if<ir::BufferAddress>()),
      target_(*access.target),
      descriptor_(descriptor_of(wave, target_, address_)),
      base_(descriptor_.base),
      stride_(descriptor_.stride * descriptor_.stride_scale),
      added_(address_.immediate),
      wraps_(!target_.has(Feature::wide_buffer_descriptors) && !address_.addr64) {
  const uint32_t scalar_offset = wave.frame[address_.scalar_offset];
  const bool joins_offset =
      target_.has(Feature::wide_buffer_descriptors) ||
      (target_.has(Quirk::swizzles_scalar_offset) && descriptor_.element_bytes != 0);
  (joins_offset ? added_ : base_) += scalar_offset;

  // The data format's bits lengthen the stride, which must hold a work-item's whole scratch.
  if (target_.has(Quirk::format_extends_stride) && descriptor_.adds_lane && !access.texels)
    stride_ |= (descriptor_.format & 15) << 14;

  if (!descriptor_.is_bound) {
    index_limit_ = 0;
  } else if (target_.has(Feature::wide_buffer_descriptors)) {
    choose_wide_limits();
  } else if (target_.has(Feature::selectable_range_check)) {
    choose_selected_limits(scalar_offset);
  } else if (!address_.addr64) {
    choose_gcn_limits(scalar_offset);
  }
}

void Buffer::choose_gcn_limits(uint32_t scalar_offset) {
  const bool idxen_selects = target_.has(Quirk::idxen_selects_range_check);
  if (idxen_selects && descriptor_.adds_lane && !address_.index) return;
  if (descriptor_.stride == 0 || (idxen_selects && !address_.index) ||
      (target_.has(Quirk::unswizzled_buffers_are_raw) && descriptor_.element_bytes == 0)) {
    position_limit_ = less(descriptor_.records, scalar_offset) + overhang(access_);
    return;
  }
  index_limit_ = descriptor_.records;
  if (!idxen_selects && (address_.index || descriptor_.adds_lane))
    offset_limit_ = stride_ + overhang(access_);
}

void Buffer::choose_selected_limits(uint32_t scalar_offset) {
  enum : uint8_t { structured, index_only, unless_empty, raw };
  const bool is_swizzled = descriptor_.element_bytes != 0 && stride_ != 0;
  const unsigned check = descriptor_.range_check;
  if (check == raw && !is_swizzled) {
    offset_limit_ = less(descriptor_.records, scalar_offset);
  } else if (check != unless_empty || descriptor_.records == 0) {
    index_limit_ = descriptor_.records;
    const bool is_loose = target_.has(Quirk::stride_check_ignores_size) && check == structured;
    if (check != index_only) offset_limit_ = stride_ + (is_loose ? overhang(access_) : 0);
  }
}

void Buffer::choose_wide_limits() {
  if (descriptor_.element_bytes != 0) return;
  position_limit_ = descriptor_.records;
  if (descriptor_.range_check != 0) offset_limit_ = stride_;
}

std::optional<Buffer::Linear> Buffer::as_linear() const {
  if (address_.index || index_limit_ == 0) return std::nullopt;
  if (descriptor_.element_bytes != 0 || descriptor_.adds_lane) return as_own_scratch();
  const uint64_t limit = std::min(offset_limit_, position_limit_);
  if (wraps_) return Linear{isa::AddressSpace::global, base_, address_.immediate, limit};
  return Linear{isa::AddressSpace::global, base_ + added_, 0,
                limit == kNoLimit ? limit : less(limit, added_)};
}

std::optional<Buffer::Linear> Buffer::as_own_scratch() const {
  const unsigned lanes = wave_.lanes();
  const uint64_t depth = base_ - scratch_backing(wave_);
  const bool is_interleaved = descriptor_.element_bytes == 4 && descriptor_.adds_lane &&
                              descriptor_.index_stride == lanes && depth % (4 * lanes) == 0;
  const bool is_unlimited =
      std::min({index_limit_, offset_limit_, position_limit_}) >= kWaveScratchSpan;
  if (depth >= kWaveScratchSpan || !is_interleaved || !is_unlimited) return std::nullopt;
  return Linear{isa::AddressSpace::scratch, depth / lanes + added_};
}

uint64_t Buffer::position(uint64_t index, uint64_t offset) const {
  const unsigned element = descriptor_.element_bytes;
  if (element == 0) return index * stride_ + offset;
  const unsigned width = descriptor_.index_stride;
  return (index / width * stride_ + offset / element * element) * width + index % width * element +
         offset % element;
}

std::optional<uint64_t> Buffer::address(unsigned lane, unsigned first, unsigned bytes) const {
  const uint32_t* const column = wave_.frame + lane;
  const uint32_t index =
      (address_.index ? column[*address_.index] : 0) + (descriptor_.adds_lane ? lane : 0);
  uint64_t offset = added_ + column[address_.low] + (uint64_t{column[address_.high]} << 32);
  if (wraps_) offset = static_cast<uint32_t>(offset);

  // An access of 16-byte elements runs straight on from its first dword.
  const uint64_t at = descriptor_.element_bytes == 16 ? position(index, offset) + first
                                                      : position(index, offset + first);
  if (index >= index_limit_ || offset + first + bytes > offset_limit_ ||
      at + bytes > position_limit_) {
    return std::nullopt;
  }
  return (base_ + at) & ~uint64_t{ignored_address_bits(target_, bytes)};
}

TexelFormat Buffer::format() const {
  const std::optional<isa::BufferFormat>& typed = access_.texels->format;
  const bool halves = access_.texels->halves;
  if (typed) return {*typed, TexelFormat::identity(typed->data), halves};
  return {known_buffer_format(*access_.target, descriptor_.format), descriptor_.selects, halves};
}

isa::BufferFormat known_buffer_format(const isa::Target& target, unsigned bits) {
  if (const auto format = isa::buffer_format(target, bits)) return *format;
  throw WaveFault{FaultKind::illegal_instruction,
                  fmt::format("{} has no buffer format {}", target.name, bits)};
}

}  // namespace gfxsim::sim
