#include "isa/registers.h"

namespace gfxsim::isa {
namespace {

using enum Generation;

/// Selectors from `first` stand for `count` things from `start`. Later rows override earlier ones.
struct SelectorRow {
  unsigned first;
  unsigned count;
  Selection start;
  Generation since = gfx6;
  Generation through = gfx12_5;
};

constexpr Selection special(Special which) {
  return {OperandKind::special, static_cast<uint8_t>(which)};
}

constexpr SelectorRow kSelectors[] = {
    {0, 106, {OperandKind::sgpr}},
    {104, 2, special(Special::flat_scratch_lo), gfx7, gfx7},
    {102, 2, special(Special::flat_scratch_lo), gfx8, gfx9},
    {104, 2, special(Special::xnack_mask_lo), gfx8, gfx9},
    {106, 2, special(Special::vcc_lo)},
    {108, 4, special(Special::tba_lo), gfx6, gfx8},
    {112, 12, {OperandKind::ttmp}, gfx6, gfx8},
    {108, 16, {OperandKind::ttmp}, gfx9},
    {124, 2, special(Special::m0), gfx6, gfx10},
    {124, 1, special(Special::null), gfx11},
    {125, 1, special(Special::m0), gfx11},
    {126, 2, special(Special::exec_lo)},
    {128, 81, {OperandKind::inline_constant, 128}},
    {230, 2, special(Special::flat_scratch_base_lo), gfx12_5},
    {235, 4, special(Special::shared_base), gfx9},
    {239, 1, special(Special::pops_exiting_wave_id), gfx9, gfx10},
    {240, 8, {OperandKind::inline_constant, 240}},
    {248, 1, {OperandKind::inline_constant, 248}, gfx8},
    {251, 2, special(Special::vccz)},
    {253, 1, special(Special::scc)},
    {254, 1, special(Special::lds_direct), gfx6, gfx10},
    {254, 1, {OperandKind::literal, kLiteral64Selector}, gfx12_5},
    {255, 1, {OperandKind::literal, kLiteralSelector}},
    {256, 256, {OperandKind::vgpr}},
};

// In the order of Special.
constexpr std::string_view kSpecialNames[] = {"vcc_lo",
                                              "vcc_hi",
                                              "exec_lo",
                                              "exec_hi",
                                              "m0",
                                              "null",
                                              "flat_scratch_lo",
                                              "flat_scratch_hi",
                                              "xnack_mask_lo",
                                              "xnack_mask_hi",
                                              "src_scc",
                                              "src_vccz",
                                              "src_execz",
                                              "src_shared_base",
                                              "src_shared_limit",
                                              "src_private_base",
                                              "src_private_limit",
                                              "tba_lo",
                                              "tba_hi",
                                              "tma_lo",
                                              "tma_hi",
                                              "src_flat_scratch_base_lo",
                                              "src_flat_scratch_base_hi",
                                              "src_pops_exiting_wave_id",
                                              "src_lds_direct"};

}  // namespace

std::string_view name_of(Special special, unsigned words) {
  std::string_view name = kSpecialNames[static_cast<unsigned>(special)];
  if (words > 1 && name.ends_with("_lo") && !name.starts_with("src_")) name.remove_suffix(3);
  return name;
}

SelectorTable selectors_of(const Target& target) {
  SelectorTable table;
  for (const SelectorRow& row : kSelectors) {
    if (target.generation < row.since || target.generation > row.through) continue;
    for (unsigned i = 0; i < row.count; ++i) {
      table[row.first + i] = {row.start.kind, static_cast<uint8_t>(row.start.index + i)};
    }
  }
  return table;
}

}  // namespace gfxsim::isa
