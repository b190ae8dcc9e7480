#pragma once

#include "sim/semantics/vocabulary/floats.h"

namespace gfxsim::sim::GFXSIM_BACKEND {

/// The upper half of an f32, which is also how it is computed with.
struct BF16 {
  F32 value;  // its lower half is zero

  static BF16 from_bits(U32 bits) { return {F32::from_bits(bits << 16)}; }
  U32 bits() const { return value.bits() >> 16; }
};

inline F32 to_f32(BF16 a) { return a.value; }

/// Rounded in the host's current mode, with denormals kept.
inline BF16 to_bf16(F32 a) {
  // The host rounds the fraction when it is added to a number whose last place is the bf16's.
  constexpr uint32_t kFraction = F32::kLeastNormal - 1;
  const U32 sign_bit = a.bits() & F32::kSign;
  const F32 fraction = F32::from_bits(sign_bit | F32(1).bits() | (a.bits() & kFraction));
  const F32 shifter = F32::from_bits(sign_bit | F32(0x1p16).bits());
  const U32 rounded = ((fraction + shifter).bits() << 16) - F32::kLeastNormal;
  return {F32::from_bits(
      select(is_nan(a), quiet(a).bits() & 0xffff'0000, (a.bits() & ~kFraction) + rounded))};
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
