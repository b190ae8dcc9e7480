#pragma once

#include <algorithm>

#include "sim/access/buffer_access.h"
#include "sim/semantics/vocabulary/integers.h"

/// The range check of a raw buffer, for a whole wave at once.
namespace gfxsim::sim::GFXSIM_BACKEND {

/// The lanes for which `test` holds of their word in `row`.
uint64_t lanes_where(const uint32_t* row, unsigned lanes, auto test) {
  uint64_t mask = 0;
  for (unsigned lane = 0; lane < lanes; lane += primitive::kStripLanes) {
    const Bit holds = test(U32::of(primitive::load(row + lane)));
    mask |= uint64_t{primitive::compress_mask(holds.word)} << lane;
  }
  return mask;
}

/// Narrows `access` to the lanes that are in range. False if the general way is needed: for a lane
/// that is partly in range, or whose address the target would align.
inline bool check_range(Wave& wave, const BufferAccess& buffer, const Buffer::Linear& linear,
                        VectorAccess& access) {
  if (linear.limit < access.bytes) return false;
  const U32 last_inside = std::min<uint64_t>(linear.limit - access.bytes, UINT32_MAX);
  const U32 ignored = ignored_address_bits(buffer.generation, access.bytes);
  const U32 added = linear.added;
  const U32 base = linear.base;
  const auto is_inside = [&](U32 sum) {
    return sum <= last_inside && ((base + sum) & ignored) == 0;
  };
  const uint32_t* const offsets = wave.frame + access.address_low;
  uint32_t* const sums = wave.frame + buffer.spare_row;
  const unsigned lanes = wave.lanes();

  Bit all_inside = true;
  for (unsigned lane = 0; lane < lanes; lane += primitive::kStripLanes) {
    const U32 sum = U32::of(primitive::load(offsets + lane)) + added;
    primitive::store(sums + lane, sum.word);
    all_inside = all_inside && is_inside(sum);
  }
  access.address_low = buffer.spare_row;
  if (primitive::compress_mask((!all_inside).word) == 0) return true;

  const U32 last = std::min<uint64_t>(linear.limit - 1, UINT32_MAX);
  const uint64_t inside = lanes_where(sums, lanes, is_inside) & wave.exec();
  access.mask = buffer.plain.mask;
  wave.set_pair(access.mask, inside);
  return inside == (lanes_where(sums, lanes, [&](U32 sum) { return sum <= last; }) & wave.exec());
}

/// Makes `access`, a copy of `buffer.plain`, do what the buffer access does. False if it cannot.
inline bool make_plain(Wave& wave, const BufferAccess& buffer, VectorAccess& access) {
  const std::optional<Buffer::Linear> linear = Buffer(wave, buffer).as_linear();
  if (!linear) return false;
  access.space = linear->space;
  wave.set_pair(access.base, linear->base);
  access.mask = slot::kExec;
  const bool needs_no_check = linear->limit == Buffer::kNoLimit && linear->added == 0 &&
                              ignored_address_bits(buffer.generation, access.bytes) == 0;
  return needs_no_check || check_range(wave, buffer, *linear, access);
}

inline void clear_lanes_out_of_range(Wave& wave, const VectorAccess& access) {
  const uint64_t outside = wave.exec() & ~wave.lane_mask(access.mask);
  for (unsigned lane = 0; outside != 0 && lane < wave.lanes(); lane += primitive::kStripLanes) {
    const Bit cleared(primitive::expand_mask(outside >> (lane & 32), lane & 31));
    for (unsigned word = 0; 4 * word < access.bytes; ++word) {
      uint32_t* const strip = wave.frame + access.data + word * wave.lanes() + lane;
      primitive::store(strip, select(cleared, 0, U32::of(primitive::load(strip))).word);
    }
  }
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
