#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace gfxsim::sim {

enum class Rounding : uint8_t { nearest_even, up, down, toward_zero };

/// MODE has one set of controls for f32, and one that f16 and f64 share.
enum class Precision : uint8_t { single, half_or_double };

/// The MODE register, and so all the state that the lowering of code depends on.
struct Mode {
  static constexpr unsigned kRoundingShift = 0;
  static constexpr unsigned kDenormalShift = 4;

  static constexpr unsigned kVgprMsbShift = 12;   // GFX12.5
  static constexpr unsigned kIndexingShift = 27;  // up to GFX9, like the next two
  static constexpr unsigned kSkipShift = 28;
  static constexpr unsigned kForkDepthShift = 29;

  uint32_t bits = 0;
  uint16_t index_control = 0;  // M0's low half, while VGPR indexing is on

  Rounding rounding(Precision p) const { return Rounding(field(kRoundingShift, p)); }
  bool flushes_inputs(Precision p) const { return (field(kDenormalShift, p) & 1) == 0; }
  bool flushes_results(Precision p) const { return (field(kDenormalShift, p) & 2) == 0; }
  bool dx10_clamp() const { return (bits >> 8 & 1) != 0; }
  bool ieee() const { return (bits >> 9 & 1) != 0; }
  bool fp16_overflow() const { return (bits >> 23 & 1) != 0; }

  bool indexes_vgprs() const { return (bits >> kIndexingShift & 1) != 0; }
  bool skips_vectors() const { return (bits >> kSkipShift & 1) != 0; }

  /// In the order of s_set_vgpr_msb, which has the destination's bits last and not first.
  uint8_t vgpr_msb() const { return std::rotr(static_cast<uint8_t>(bits >> kVgprMsbShift), 2); }

  friend auto operator<=>(Mode, Mode) = default;

 private:
  unsigned field(unsigned shift, Precision p) const {
    return bits >> (shift + 2 * static_cast<unsigned>(p)) & 3;
  }
};

}  // namespace gfxsim::sim
