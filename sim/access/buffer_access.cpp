#include "sim/access/buffer_access.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "sim/state/scratch.h"

namespace gfxsim::sim {
namespace {

using enum isa::Generation;

uint64_t less(uint64_t limit, uint64_t by) { return limit - std::min(limit, by); }

/// Older range checks look only at where a dword of a plain load or store starts.
unsigned overhang(const BufferAccess& access) {
  const bool is_whole = access.formatted || access.plain.kind == isa::AccessKind::atomic;
  return is_whole ? 0 : std::min<unsigned>(access.plain.bytes, 4) - 1;
}

/// With a 64-bit address, the descriptor only adds its base, modulo 2^48. LLVM puts a negative
/// constant there, whose upper bits fill the fields of the stride and the swizzle.
BufferDescriptor descriptor_of(const Wave& wave, const BufferAccess& access) {
  auto descriptor = BufferDescriptor::read(access.generation, wave.frame + access.descriptor);
  if (access.addr64) {
    descriptor.base = static_cast<uint64_t>(static_cast<int64_t>(descriptor.base << 16) >> 16);
    descriptor.stride = 0;
    descriptor.element_bytes = 0;
  }
  return descriptor;
}

/// Calls `move` with each word of the registers and its bytes in memory, or null if out of range.
void for_each_word(Wave& wave, const BufferAccess& access, auto move) {
  const Buffer buffer(wave, access);
  const VectorAccess& plain = access.plain;
  const unsigned bytes = std::min<unsigned>(plain.bytes, 4);
  const unsigned words = plain.bytes / bytes;
  std::array<std::array<std::byte*, 4>, 64> hosts;
  for_each_lane(wave.exec(), [&](unsigned lane) {
    for (unsigned word = 0; word < words; ++word) {
      const std::optional<uint64_t> address = buffer.address(lane, 4 * word, bytes);
      hosts[lane][word] =
          address ? locate_global(wave, {*address, bytes, plain.kind, plain.site, lane}) : nullptr;
    }
  });
  for_each_lane(wave.exec(), [&](unsigned lane) {
    for (unsigned word = 0; word < words; ++word)
      move(wave.frame[plain.data + word * wave.lanes() + lane], hosts[lane][word], bytes);
  });
}

}  // namespace

[[gnu::flatten]] Buffer::Buffer(const Wave& wave, const BufferAccess& access)
    : wave_(wave),
      access_(access),
      descriptor_(descriptor_of(wave, access)),
      base_(descriptor_.base),
      stride_(descriptor_.stride * descriptor_.stride_scale),
      added_(access.immediate),
      wraps_(access.generation < gfx12_5 && !access.addr64) {
  const uint32_t scalar_offset = wave.frame[access.scalar_offset];
  const bool joins_offset = access.generation >= gfx12_5 ||
                            (access.generation == gfx12 && descriptor_.element_bytes != 0);
  (joins_offset ? added_ : base_) += scalar_offset;

  // The data format's bits lengthen the stride, which must hold a work-item's whole scratch.
  const bool has_long_stride = access.generation == gfx8 || access.generation == gfx9;
  if (has_long_stride && descriptor_.adds_lane && !access.formatted)
    stride_ |= (descriptor_.format & 15) << 14;

  if (!descriptor_.is_bound) {
    index_limit_ = 0;
  } else if (access.generation >= gfx12_5) {
    choose_wide_limits();
  } else if (access.generation >= gfx10) {
    choose_selected_limits(scalar_offset);
  } else if (!access.addr64) {
    choose_gcn_limits(scalar_offset);
  }
}

void Buffer::choose_gcn_limits(uint32_t scalar_offset) {
  const bool is_gfx9 = access_.generation == gfx9;
  if (is_gfx9 && descriptor_.adds_lane && !access_.index) return;
  if (descriptor_.stride == 0 || (is_gfx9 && !access_.index) ||
      (access_.generation == gfx8 && descriptor_.element_bytes == 0)) {
    position_limit_ = less(descriptor_.records, scalar_offset) + overhang(access_);
    return;
  }
  index_limit_ = descriptor_.records;
  if (!is_gfx9 && (access_.index || descriptor_.adds_lane))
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
    const bool is_loose = access_.generation == gfx10 && check == structured;
    if (check != index_only) offset_limit_ = stride_ + (is_loose ? overhang(access_) : 0);
  }
}

void Buffer::choose_wide_limits() {
  if (descriptor_.element_bytes != 0) return;
  position_limit_ = descriptor_.records;
  if (descriptor_.range_check != 0) offset_limit_ = stride_;
}

std::optional<Buffer::Linear> Buffer::as_linear() const {
  if (access_.index || index_limit_ == 0) return std::nullopt;
  if (descriptor_.element_bytes != 0 || descriptor_.adds_lane) return as_own_scratch();
  const uint64_t limit = std::min(offset_limit_, position_limit_);
  if (wraps_) return Linear{isa::AddressSpace::global, base_, access_.immediate, limit};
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
      (access_.index ? column[*access_.index] : 0) + (descriptor_.adds_lane ? lane : 0);
  uint64_t offset = added_ + column[access_.plain.address_low] +
                    (uint64_t{column[access_.plain.address_high]} << 32);
  if (wraps_) offset = static_cast<uint32_t>(offset);

  // An access of 16-byte elements runs straight on from its first dword.
  const uint64_t at = descriptor_.element_bytes == 16 ? position(index, offset) + first
                                                      : position(index, offset + first);
  if (index >= index_limit_ || offset + first + bytes > offset_limit_ ||
      at + bytes > position_limit_) {
    return std::nullopt;
  }
  return (base_ + at) & ~uint64_t{ignored_address_bits(access_.generation, bytes)};
}

// A whole dword moves in one piece, because an atomic load or store is the same instruction.

void load_buffer_lane_by_lane(Wave& wave, const BufferAccess& access) {
  for_each_word(wave, access, [&](uint32_t& word, const std::byte* from, unsigned bytes) {
    word = 0;
    if (from == nullptr) return;
    bytes == 4 ? std::memcpy(&word, from, 4) : std::memcpy(&word, from, bytes);
    if (bytes < 4) word = extend(access.plain, word);
  });
}

void store_buffer_lane_by_lane(Wave& wave, const BufferAccess& access) {
  for_each_word(wave, access, [](uint32_t word, std::byte* to, unsigned bytes) {
    if (to != nullptr) bytes == 4 ? std::memcpy(to, &word, 4) : std::memcpy(to, &word, bytes);
  });
}

}  // namespace gfxsim::sim
