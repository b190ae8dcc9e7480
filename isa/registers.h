#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "isa/target.h"

namespace gfxsim::isa {

/// Scalar registers other than s0 to s105, and read-only sources. Their selectors vary by target.
enum class Special : uint8_t {
  vcc_lo,
  vcc_hi,
  exec_lo,
  exec_hi,
  m0,
  null,
  flat_scratch_lo,
  flat_scratch_hi,
  xnack_mask_lo,
  xnack_mask_hi,
  scc,
  vccz,
  execz,
  shared_base,
  shared_limit,
  private_base,
  private_limit,
  tba_lo,
  tba_hi,
  tma_lo,
  tma_hi,
  flat_scratch_base_lo,
  flat_scratch_base_hi,
  pops_exiting_wave_id,
  lds_direct,
};

/// LLVM's name for `words` registers that start at `special`: "vcc_lo" for one, "vcc" for two.
std::string_view name_of(Special special, unsigned words);

enum class OperandKind : uint8_t {
  none,  // absent, or `off`
  sgpr,
  ttmp,
  special,
  vgpr,
  agpr,
  inline_constant,
  literal,
  immediate,  // a field of the instruction itself, such as SOPK's and SOPP's simm16
};

/// A source field holds a selector: scalar registers, constants, and from here on the VGPRs.
inline constexpr unsigned kFirstVgprSelector = 256;
inline constexpr unsigned kLiteral64Selector = 254;
inline constexpr unsigned kLiteralSelector = 255;

/// What a selector stands for. A reserved one has no kind.
struct Selection {
  OperandKind kind = OperandKind::none;
  uint8_t index = 0;  // a register's number, a Special, or a constant's own selector

  friend bool operator==(Selection, Selection) = default;
};

using SelectorTable = std::array<Selection, 2 * kFirstVgprSelector>;
SelectorTable selectors_of(const Target& target);

/// The floating-point inline constants, in the order of their selectors.
struct InlineFloat {
  std::string_view text;
  uint16_t f16;
  uint32_t f32;
  uint64_t f64;
};
inline constexpr unsigned kFirstFloatSelector = 240;
inline constexpr std::array<InlineFloat, 9> kInlineFloats{{
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000},
    {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000},
    {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000},
    {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000},
    {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22f983, 0x3fc45f306dc9c882},  // 1/(2 pi), from GFX8
}};

/// Selectors 128 to 192 are 0 to 64, and 193 to 208 are -1 to -16.
constexpr int inline_integer(unsigned selector) {
  return selector <= 192 ? static_cast<int>(selector) - 128 : 192 - static_cast<int>(selector);
}

}  // namespace gfxsim::isa
