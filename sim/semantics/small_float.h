#pragma once

#include <cstdint>

/// The floating-point formats of 16 bits or fewer. vocabulary/small_floats.h converts them.
namespace gfxsim::sim {

struct SmallFloat {
  /// Which codes are not numbers.
  enum class Specials : uint8_t {
    none,
    one_nan,  // every bit of the exponent and the fraction is set
    ieee,     // the greatest exponent is for infinities and NaNs
    fnuz,     // what would be -0 is the only NaN
  };

  bool has_sign;
  unsigned exponent_bits;
  unsigned fraction_bits;
  unsigned bias;
  Specials specials;

  constexpr unsigned magnitude_bits() const { return exponent_bits + fraction_bits; }
  constexpr unsigned bits() const { return magnitude_bits() + (has_sign ? 1 : 0); }
  constexpr uint32_t magnitude_mask() const { return (1U << magnitude_bits()) - 1; }
  constexpr uint32_t sign_mask() const { return has_sign ? 1U << magnitude_bits() : 0; }

  /// The code of the greatest finite value.
  constexpr uint32_t greatest() const {
    if (specials == Specials::ieee) return magnitude_mask() - (1U << fraction_bits);
    return magnitude_mask() - (specials == Specials::one_nan ? 1 : 0);
  }

  friend constexpr bool operator==(const SmallFloat&, const SmallFloat&) = default;
};

inline constexpr SmallFloat kF16{true, 5, 10, 15, SmallFloat::Specials::ieee};
inline constexpr SmallFloat kBf16{true, 8, 7, 127, SmallFloat::Specials::ieee};
inline constexpr SmallFloat kFp8{true, 4, 3, 7, SmallFloat::Specials::one_nan};
inline constexpr SmallFloat kBf8{true, 5, 2, 15, SmallFloat::Specials::ieee};
inline constexpr SmallFloat kFp8Fnuz{true, 4, 3, 8, SmallFloat::Specials::fnuz};
inline constexpr SmallFloat kBf8Fnuz{true, 5, 2, 16, SmallFloat::Specials::fnuz};
inline constexpr SmallFloat kFp6{true, 2, 3, 1, SmallFloat::Specials::none};
inline constexpr SmallFloat kBf6{true, 3, 2, 3, SmallFloat::Specials::none};
inline constexpr SmallFloat kFp4{true, 2, 1, 1, SmallFloat::Specials::none};

// Scales. E8M0 is a bare exponent: it has no zero, and nothing is ever rounded to it.
inline constexpr SmallFloat kE5m3{false, 5, 3, 15, SmallFloat::Specials::one_nan};
inline constexpr SmallFloat kE8m0{false, 8, 0, 127, SmallFloat::Specials::one_nan};

}  // namespace gfxsim::sim
