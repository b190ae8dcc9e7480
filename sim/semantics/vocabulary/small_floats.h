#pragma once

#include "sim/semantics/small_float.h"
#include "sim/semantics/vocabulary/floats.h"

/// Between an f32 and the code of a small float, whatever the host's rounding mode is.
namespace gfxsim::sim::GFXSIM_BACKEND {

/// Exact. The bits of `code` above the format's are ignored.
inline F32 decode(const SmallFloat& format, U32 code) {
  using enum SmallFloat::Specials;
  const U32 magnitude = code & format.magnitude_mask();
  const U32 aligned = magnitude << (F32::kFractionBits - format.fraction_bits);
  const U32 rebased = aligned + ((F32::kBias - format.bias) << F32::kFractionBits);

  // Taken for a number of the least normal exponent, a denormal is too great by the leading one.
  const F32 leading_one = F32::power_of_two(1 - format.bias);
  const F32 denormal = F32::from_bits(aligned | leading_one.bits()) - leading_one;
  const U32 tiny = format.fraction_bits == 0 ? U32(F32::kLeastNormal / 2) : abs(denormal).bits();
  U32 bits = select(aligned < F32::kLeastNormal, tiny, rebased);

  const U32 sign_bit = code & format.sign_mask();
  constexpr uint32_t kNan = F32::kInfinity | F32::kQuiet;
  if (format.specials == ieee) {
    const U32 special = select(magnitude == format.greatest() + 1, F32::kInfinity, aligned | kNan);
    bits = select(magnitude > format.greatest(), special, bits);
  }
  if (format.specials == one_nan) bits = select(magnitude > format.greatest(), kNan, bits);
  if (format.specials == fnuz) bits = select(magnitude == 0 && sign_bit != 0, kNan, bits);
  return F32::from_bits(bits | sign_bit << (31 - format.magnitude_bits()));
}

/// The magnitude of an f32 in a format whose exponent has no upper limit, cut off after its last
/// place. Each way of rounding adds something to what was cut off, and keeps the carry.
struct Truncated {
  U32 code;
  U32 rest;  // in units of 2^-32 of the last place

  U32 plus(U32 addend) const { return code + U32(rest > ~addend); }
  U32 addend_for_nearest_even() const { return 0x7fff'ffff + (code & 1); }
};

inline Truncated truncate_to(const SmallFloat& format, F32 a) {
  const I32 own_exponent = max(exponent(a), 1);
  const U32 significand = abs(a).bits() - U32((own_exponent - 1) << F32::kFractionBits);
  const I32 above_least = own_exponent - (F32::kBias + 1 - format.bias);
  const U32 shift = U32(max(-above_least, 0)) + (F32::kFractionBits - format.fraction_bits);
  const U64 split = U64(0, significand) >> shift;
  return {U32(max(above_least, 0) << format.fraction_bits) + split.high, split.low};
}

/// The code of `a`, given its rounded magnitude. If that is too great it becomes the greatest
/// number when `saturates`, and otherwise the infinity or the NaN, if the format has either. Only
/// the 16-bit formats keep a true infinity from saturating.
inline U32 signed_code(const SmallFloat& format, F32 a, U32 rounded, Bit saturates) {
  using enum SmallFloat::Specials;
  const U32 sign_bit = select(sign(a), U32(format.sign_mask()), 0);
  if (format.specials == none) return min(rounded, format.greatest()) | sign_bit;

  if (format.bits() == 16) saturates = saturates && is_finite(a);
  const U32 magnitude = min(rounded, format.greatest() + U32(!saturates));
  if (format.specials == fnuz) {
    return select(is_nan(a), format.sign_mask(), select(magnitude == 0, 0, magnitude | sign_bit));
  }
  const U32 payload = quiet(a).bits() >> (F32::kFractionBits - format.fraction_bits);
  const U32 nan = (payload | (format.greatest() + 1)) & format.magnitude_mask();
  return select(is_nan(a), nan, magnitude) | sign_bit;
}

/// To the nearest value, and on a tie to the even code.
inline U32 encode(const SmallFloat& format, F32 a, Bit saturates) {
  const Truncated truncated = truncate_to(format, a);
  return signed_code(format, a, truncated.plus(truncated.addend_for_nearest_even()), saturates);
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
