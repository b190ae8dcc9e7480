#include "sim/checks/hazards/operands.h"

#include <algorithm>

#include "isa/hardware_registers.h"
#include "isa/hazards/families.h"

namespace gfxsim::sim::hazards {
namespace {

using isa::Field;
using isa::hazards::families;
using enum Role;

constexpr Register kFirstHardwareRegister = kFirstVgpr - 64;
static_assert(kFirstHardwareRegister > kModeRegister);

constexpr RegisterUse kScratchBaseSgprs{.first = slot::kSgprs + 102, .count = 2};

Roles roles_in_product(const isa::Operation& operation, Field field) {
  if (field == Field::src0 || field == Field::src1) return {factor};
  if (operation.unit != isa::Unit::matrix) return {};
  if (field == Field::src3 || field == Field::src4) return {scale};
  const bool is_sparse = operation.parameters().back().slot == Field::dst;
  return {is_sparse && field == Field::src2 ? factor : addend};
}

bool is_mask(const isa::Operation& operation, Field field, Role way) {
  const auto parameters = way == written ? operation.parameters().first(operation.result_count)
                                         : operation.parameters().subspan(operation.result_count);
  return std::ranges::any_of(parameters, [&](const isa::Parameter& parameter) {
    return parameter.slot == field && parameter.type == isa::Type::mask;
  });
}

bool is_dpp_source(const isa::Operation& operation, Field field) {
  return field == Field::src0 ||
         (field == Field::src1 && families().reversed_integer.contains(operation));
}

}  // namespace

Roles roles_of(Register number) {
  if (number >= kFirstVgpr) return {number >= kFirstAgpr ? agpr : vgpr};
  if (number < slot::kVcc || (number >= slot::kTtmps && number < slot::kM0)) return {scalar, sgpr};
  if (number < slot::kTtmps) return {scalar, vcc};
  if (number < slot::kExec) return {scalar, m0};
  if (number < slot::kFlatScratch) return {scalar, exec};
  if (number < slot::kScc) return {scalar};
  return number == slot::kScc ? Roles{scc} : Roles{};
}

Roles roles_of(const isa::Operation& operation, Field field, Role way, Roles file) {
  static const isa::hazards::Families& f = families();
  if (field == Field::opcode) return {};
  if (file.contains(scalar) && is_mask(operation, field, way)) {
    const bool carries = way == read && f.with_carry_in.contains(operation);
    return carries ? Roles{lane_mask, carry_in} : Roles{lane_mask};
  }
  if (way == written) return {};
  if (is_address(field)) return {address};
  if (field == Field::data) return {data};
  if (field == Field::src1 && f.lane_moves.contains(operation)) return {lane_select};
  if (operation.unit == isa::Unit::matrix || f.dot.contains(operation)) {
    return roles_in_product(operation, field);
  }
  return {};
}

Operands::Operands(const Site& site, const Model& model) {
  const isa::Operation& operation = site.instruction.operation();
  for (const RegisterUse& use : site.footprint.reads()) add(operation, use, read);
  for (const RegisterUse& use : site.footprint.writes()) add(operation, use, written);
  const auto sources = site.instruction.descriptor().sources();
  if (!sources.empty() && sources.front().immediate == isa::Immediate::hardware_register) {
    add_hardware_register(site.instruction);
  } else if (model.watches_scratch_base) {
    add_scratch_base_sources(site.instruction);
  }
}

void Operands::add(const isa::Operation& operation, const RegisterUse& use, Role way) {
  if (use.first == kModeRegister) return;
  if (use.way == RegisterUse::Way::zero_flag) {
    push(use, {way, zero_flag});
    return;
  }
  const Roles file = roles_of(use.first);
  Roles roles = Roles{way} | file | roles_of(operation, use.field, way, file);
  if (use.way != RegisterUse::Way::implicit) roles.insert(named_operand);
  if (is_dpp_source(operation, use.field)) roles.insert(dpp_source);
  if (way == written && use.overlaps(kScratchBaseSgprs)) roles.insert(scratch_base);
  push(use, roles);
}

void Operands::add_scratch_base(bool high) {
  push({.first = static_cast<Register>(kScratchBaseSgprs.first + (high ? 1 : 0))},
       {read, scratch_base});
}

void Operands::add_scratch_base_sources(const decoder::Instruction& instruction) {
  for (const isa::Parameter& parameter : instruction.descriptor().sources()) {
    if (parameter.immediate != isa::Immediate::none) continue;
    const decoder::Operand source = instruction.operand(parameter);
    const bool low = source.is(isa::Special::flat_scratch_base_lo);
    if (low) add_scratch_base(false);
    if ((low && source.words == 2) || source.is(isa::Special::flat_scratch_base_hi)) {
      add_scratch_base(true);
    }
  }
}

void Operands::add_hardware_register(const decoder::Instruction& instruction) {
  const unsigned id = isa::HardwareRegisterField(instruction.source(0).value).id;
  const Role way = instruction.result_count() != 0 ? read : written;
  push({.first = static_cast<Register>(kFirstHardwareRegister + id)}, {way, hardware_register});
  const isa::HardwareRegister* named = isa::hardware_register(instruction.target(), id);
  if (way == read && named != nullptr && named->state.contains(isa::Implicit::flat_scratch)) {
    add_scratch_base(named->name.ends_with("_HI"));
  }
}

}  // namespace gfxsim::sim::hazards
