// The steps that bring values from other lanes.

#include "sim/semantics/define.h"
#include "sim/semantics/lane_route.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

OP(fixed_routes) = [](Table route) { return U32(route); };

OP(selected_routes) = [](U32 selects_low, U32 selects_high, LaneId lane, U32 flip, U32 flags) {
  return ((lane & 48) ^ flip) | ((U64(selects_low, selects_high) >> ((lane & 15) << 2)).low & 15) |
         flags;
};

OP(indexed_routes) = [](U32 index, U32 index_mask, LaneId lane, U32 flip, U32 flags) {
  return (merge_bits(index_mask, index, lane) ^ flip) | flags;
};

// Within groups of `width` lanes. A lane whose source is outside its group keeps its own value.

U32 in_group(U32 index, U32 width, U32 lane) { return merge_bits((width - 1) & 31, index, lane); }

OP(v_permlane_idx_gen_b32) = [](U32 index, U32 width, LaneId lane) {
  return merge_bits(width - 1, index & 63, lane) << 2;
};
OP(broadcast_routes) = [](U32 index, U32 width, LaneId lane) {
  return in_group(index, width, lane);
};
OP(upward_routes) = [](U32 distance, U32 width, LaneId lane) {
  return select(distance <= (lane & (width - 1)), lane - distance, lane);
};
OP(downward_routes) = [](U32 distance, U32 width, LaneId lane) {
  return select(distance <= (~lane & (width - 1) & 31), lane + distance, lane);
};
OP(butterfly_routes) = [](U32 mask, U32 width, LaneId lane) {
  return select((lane ^ mask) <= in_group(31, width, lane), lane ^ mask, lane);
};

/// What each lane's route brings it, and whether the lane may then be written.
OP(follow_routes) = [](Register source, U32 route, Uniform valid_low, Uniform valid_high) {
  const U32 lane = route & lane_route::kLane;
  const Bit valid =
      test_bit(U64(valid_low, valid_high), lane) && (route & lane_route::kNowhere) == 0;
  const Bit reads_zero = (route & lane_route::kOrZero) != 0;
  return results(select(valid, source[lane], 0),
                 (valid || reads_zero) && (route & lane_route::kDisabled) == 0);
};

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
