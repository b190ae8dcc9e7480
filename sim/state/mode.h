#pragma once

#include <cstdint>

namespace gfxsim::sim {

enum class Rounding : uint8_t { nearest_even, up, down, toward_zero };

/// MODE has one set of controls for f32, and one that f16 and f64 share.
enum class Precision : uint8_t { single, half_or_double };

/// The MODE register.
struct Mode {
  static constexpr unsigned kRoundingShift = 0;
  static constexpr unsigned kDenormalShift = 4;

  uint32_t bits = 0;

  Rounding rounding(Precision p) const { return Rounding(field(kRoundingShift, p)); }
  bool flushes_inputs(Precision p) const { return (field(kDenormalShift, p) & 1) == 0; }
  bool flushes_results(Precision p) const { return (field(kDenormalShift, p) & 2) == 0; }
  bool dx10_clamp() const { return (bits >> 8 & 1) != 0; }
  bool ieee() const { return (bits >> 9 & 1) != 0; }
  bool fp16_overflow() const { return (bits >> 23 & 1) != 0; }

  friend bool operator==(Mode, Mode) = default;

 private:
  unsigned field(unsigned shift, Precision p) const {
    return bits >> (shift + 2 * static_cast<unsigned>(p)) & 3;
  }
};

}  // namespace gfxsim::sim
