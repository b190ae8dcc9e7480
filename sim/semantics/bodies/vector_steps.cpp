#include "sim/semantics/define.h"
#include "sim/semantics/lane_route.h"
#include "sim/semantics/vocabulary/addresses.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// The steps that lowering puts around an operation, for its operands and its modifiers.

OP(broadcast) = [](Uniform a) { return U32(a); };
OP(literal) = [](Immediate a) { return U32(a); };
OP(and_literal) = [](U32 a, Immediate b) { return a & b; };
OP(or_literal) = [](U32 a, Immediate b) { return a | b; };
OP(xor_literal) = [](U32 a, Immediate b) { return a ^ b; };
OP(insert_field) = [](U32 old, U32 value, U32 shift, Immediate mask) {
  return merge_bits(mask, value << shift, old);
};

/// The range check of a load, for a compiler to inline.
OP(check_window) = [](U64 address, Uniform origin_low, Uniform origin_high, Uniform last) {
  return place_in_window(address, {origin_low, origin_high}, last);
};

// What MODE, `omod` and `clamp` do to a float.

template <class F>
constexpr auto kClamp = [](F a, FloatMode mode) {
  const F limited = select(a > 0, select(a < 1, a, F(1)), F(0));
  return select(is_nan(a) && !mode.has(ModeBit::nans_clamp_to_zero), a, limited);
};

template <class F>
constexpr auto kOmod = [](F a, I32 power) {
  const F scaled = a * F::power_of_two(clamp(power, -1, 2));
  return select(exponent(scaled) == 0, F(0), scaled);
};

#define FLOAT_STEPS(type, F)                       \
  OP(flush_##type) = [](F a) { return flush(a); }; \
  OP(clamp_##type) = kClamp<F>;                    \
  OP(omod_##type) = kOmod<F>

FLOAT_STEPS(f16, F16);
FLOAT_STEPS(f32, F32);
FLOAT_STEPS(f64, F64);
OP(flush_pk_f16) = [](Pair<F16> a) { return Pair<F16>{flush(a.low), flush(a.high)}; };
OP(clamp_pk_f16) = [](Pair<F16> a, FloatMode mode) {
  return Pair<F16>{kClamp<F16>(a.low, mode), kClamp<F16>(a.high, mode)};
};

/// MODE.FP16_OVFL. An infinity is an overflow exactly when rounding toward zero avoids it.
OP(limit_overflow_f16) = [](F16 result, F16 toward_zero) {
  return select(is_infinite(result), toward_zero, result);
};

// Values from other lanes.

OP(fixed_routes) = [](Table route) { return U32(route); };

OP(selected_routes) = [](U32 selects_low, U32 selects_high, LaneId lane, U32 flip, U32 flags) {
  return ((lane & 48) ^ flip) | ((U64(selects_low, selects_high) >> ((lane & 15) << 2)).low & 15) |
         flags;
};

OP(indexed_routes) = [](U32 index, U32 index_mask, LaneId lane, U32 flip, U32 flags) {
  return (merge_bits(index_mask, index, lane) ^ flip) | flags;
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
