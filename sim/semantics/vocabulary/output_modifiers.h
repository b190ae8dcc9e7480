#pragma once

#include "sim/semantics/vocabulary/float_functions.h"

/// What `clamp`, `omod` and FP16_OVFL do to a float.
namespace gfxsim::sim::GFXSIM_BACKEND {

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

/// An infinity is an overflow exactly when rounding toward zero avoids it.
template <class F>
constexpr auto kLimitOverflow = [](F result, F toward_zero) {
  return F::from_bits(select(is_infinite(to_f32(result)), toward_zero.bits(), result.bits()));
};

}  // namespace gfxsim::sim::GFXSIM_BACKEND
