#pragma once

#include <numbers>

#include "sim/semantics/vocabulary/float_functions.h"

/// AMD publishes error bounds for these, not algorithms. Ours are nearly correctly rounded, and use
/// only IEEE's basic operations, so that every host gives the same bits.
namespace gfxsim::sim::GFXSIM_BACKEND {

/// The sum of `coefficient(i)` times `x` to the `i`, for `i` from `kFirst` to `kLast`.
template <int kFirst, int kLast, auto kCoefficient>
F64 series(F64 x) {
  constexpr double kOwn = kCoefficient(kFirst);
  if constexpr (kFirst == kLast) {
    return kOwn;
  } else {
    return fma(series<kFirst + 1, kLast, kCoefficient>(x), x, kOwn);
  }
}

/// A term of the series for e to the `x`.
constexpr double power_over_factorial(double x, int n) {
  return n == 0 ? 1 : x / n * power_over_factorial(x, n - 1);
}

inline F32 reciprocal(F32 a) { return 1 / a; }

inline F32 reciprocal_sqrt(F32 a) {
  // Two roundings are too many, so a Newton step takes back what each lost. It works on a scaled
  // argument, whose residual cannot underflow.
  const Bit small = a < 1;
  const F32 x = a * select(small, F32(0x1p64), F32(0x1p-32));
  const F32 root = sqrt(x);
  const F32 estimate = 1 / root;
  const F32 root_error = fma(-root, root, x) * estimate * estimate;
  const F32 refined = fma(fma(root_error, -0.5, fma(-root, estimate, 1)), estimate, estimate);
  return select(is_nan(refined), estimate, refined) * select(small, F32(0x1p32), F32(0x1p-16));
}

/// To about 37 bits, where the result is a normal number.
inline F64 power_of_two(F64 x) {
  constexpr auto kTerm = [](int i) { return power_over_factorial(std::numbers::ln2, i); };
  const F64 whole = round_even(x);
  return series<0, 9, kTerm>(x - whole) * F64::power_of_two(truncate(whole));
}

inline F32 exp2(F32 a) {
  const F32 x = select(a < -200, F32(-200), select(a < 200, a, F32(200)));
  const F64 power = power_of_two(to_f64(x));
  return select(is_nan(a), quiet(a),
                select(is_infinite(a), select(sign(a), F32(0), a), to_f32(power)));
}

/// With the manual's shortcuts for small and large arguments.
inline F32 tanh(F32 a) {
  const F32 x = select(abs(a) < 8, abs(a), F32(8));
  const F64 power = power_of_two(to_f64(x) * (2 * std::numbers::log2e));
  const F32 size = select(x < 0x1p-10, x, select(x < 8, to_f32((power - 1) / (power + 1)), F32(1)));
  return select(is_nan(a), quiet(a), with_sign(sign(a), size));
}

/// For zero or a normal number.
inline F32 log2(F32 a) {
  constexpr auto kTerm = [](int i) { return 2 / std::numbers::ln2 / (2 * i + 1); };
  const I32 whole = I32(a.bits() - F32(std::numbers::sqrt2 / 2).bits()) >> F32::kFractionBits;
  const F64 near_one = to_f64(F32::from_bits(a.bits() - U32(whole << F32::kFractionBits)));
  const F64 s = (near_one + -1) / (near_one + 1);
  const F32 logarithm = to_f32(fma(series<0, 6, kTerm>(s * s), s, to_f64(whole)));
  const F32 special = select(a == 0, -F32::infinity(), sqrt(a));  // a NaN or +infinity
  return select(a > 0 && is_finite(a), logarithm, special);
}

/// The sine of at most a quarter of a turn.
inline F32 sine_near_zero(F64 turns) {
  constexpr auto kTerm = [](int i) {
    return (i % 2 == 0 ? 1 : -1) * power_over_factorial(2 * std::numbers::pi, 2 * i + 1);
  };
  return to_f32(series<0, 7, kTerm>(turns * turns) * turns);
}

inline F32 sin_turns(F32 a) {
  const F32 rest = a - round_even(a);
  const F32 folded = select(abs(rest) > 0.25, with_sign(sign(rest), F32(0.5)) - rest, rest);
  return select(a == 0, a, sine_near_zero(to_f64(folded)));
}

inline F32 cos_turns(F32 a) {
  const F32 rest = a - round_even(a);
  return select(is_nan(rest), rest, sine_near_zero(0.25 - to_f64(abs(rest))));
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
