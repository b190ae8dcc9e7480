#include "isa/condition_roles.h"

#include <vector>

#include "isa/name_pattern.h"

namespace gfxsim::isa {
namespace {

using Part = ConditionRole::Kind;

constexpr Relations kLess{Relation::less};
constexpr Relations kEqual{Relation::equal};
constexpr Relations kGreater{Relation::greater};
constexpr Relations kUnordered{Relation::unordered};

struct RoleRow {
  std::string_view operations;  // patterns with `*`, and spaces between them
  ConditionRole role;
};

/// The first row that fits holds.
constexpr RoleRow kRoleRows[] = {
    {"s_mov_b32 s_mov_b64 s_movk_i32 v_mov_b32", {Part::copy}},
    {"s_cselect_*", {Part::select}},
    {"v_cndmask_b32", {Part::select_lanes}},
    {"s_*_saveexec_*", {Part::save_exec}},

    {"s_and_b32 s_and_b64", {Part::bit_and}},
    {"s_and_not1_b32 s_and_not1_b64", {Part::bit_and_not}},
    {"s_or_b32 s_or_b64", {Part::bit_or}},
    {"s_not_b* s_xor_b* s_xnor_b* s_nand_b* s_nor_b* s_or_not1_b*", {Part::bitwise}},

    {"s_cmp*_lt_* v_cmp_lt_*", {Part::compare, kLess}},
    {"s_cmp*_eq_* v_cmp_eq_*", {Part::compare, kEqual}},
    {"s_cmp*_gt_* v_cmp_gt_*", {Part::compare, kGreater}},
    {"s_cmp*_le_* v_cmp_le_*", {Part::compare, kLess | kEqual}},
    {"s_cmp*_ge_* v_cmp_ge_*", {Part::compare, kGreater | kEqual}},
    {"s_cmp*_lg_* v_cmp_lg_* v_cmp_ne_*", {Part::compare, kLess | kGreater}},
    {"*_cmp_o_*", {Part::compare, kLess | kEqual | kGreater}},
    {"*_cmp_u_*", {Part::compare, kUnordered}},
    {"*_cmp_nge_*", {Part::compare, kUnordered | kLess}},
    {"*_cmp_nlg_*", {Part::compare, kUnordered | kEqual}},
    {"*_cmp_nle_*", {Part::compare, kUnordered | kGreater}},
    {"*_cmp_ngt_*", {Part::compare, kUnordered | kLess | kEqual}},
    {"*_cmp_nlt_*", {Part::compare, kUnordered | kGreater | kEqual}},
    {"*_cmp_neq_*", {Part::compare, kUnordered | kLess | kGreater}},

    {"s_bitcmp0_*", {Part::test_bit, kEqual}},
    {"s_bitcmp1_*", {Part::test_bit, kLess | kGreater}},
    {"s_cbranch_scc0 s_cbranch_vccz s_cbranch_execz", {Part::branch, kEqual}},
    {"s_cbranch_scc1 s_cbranch_vccnz s_cbranch_execnz", {Part::branch, kLess | kGreater}},

    {"*_movreld* *_movrelsd* v_swaprel_* s_cbranch_*_fork s_cbranch_join s_rfe_* s_trap",
     {Part::writes_unnamed_registers}},
};

ConditionRole role_named(std::string_view name) {
  for (const RoleRow& row : kRoleRows) {
    if (fits_any(row.operations, name)) return row.role;
  }
  return {};
}

}  // namespace

const ConditionRole& condition_role(const Operation& operation) {
  // It is never destroyed, since a program may check a kernel while it exits.
  static const auto* const roles = [] {
    auto* all = new std::vector<ConditionRole>;
    for (const Operation& each : operations()) all->push_back(role_named(each.name));
    return all;
  }();
  return (*roles)[operation.index];
}

bool mode_redirects_vector_operations(const Target& target) {
  return target.generation < Generation::gfx10;
}

}  // namespace gfxsim::isa
