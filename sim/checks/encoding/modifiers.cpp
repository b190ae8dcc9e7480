#include "isa/dpp_controls.h"
#include "sim/checks/encoding/judges.h"

namespace gfxsim::sim::encoding {
namespace {

using decoder::Instruction;
using isa::Field;
using isa::Peculiarity;

RuleId rule_about(Field field) {
  if (field >= Field::glc && field <= Field::nv && field != Field::scale_offset)
    return "cache-policy";
  return "illegal-modifier";
}

void check_values(const CheckedInstruction& checked, Report& report) {
  const Instruction& instruction = checked.instruction;
  for (const auto& [field, refused, is_ignored] : checked.constraints.refused_modifiers) {
    const int64_t value = instruction.field(field);
    if ((refused >> value & 1) == 0) continue;
    const bool is_flag = instruction.layout().fields[field].width == 1;
    const RuleId id = rule_about(field);
    report.add(is_ignored ? Level::caution : id.rule->level, id, "{} does not take {}{} on {}",
               instruction.descriptor().mnemonic(), isa::name_of(field),
               is_flag ? "" : fmt::format(" = {:#x}", value), instruction.target().name);
  }
  const isa::MissingModifier& missing = checked.constraints.missing_modifier;
  if (missing.bits.read(instruction.words().data()) != 0) {
    report.add("illegal-modifier", "it sets {}, which {} does not have here", missing.name,
               instruction.target().name);
  }
}

void check_dpp(const CheckedInstruction& checked, Report& report) {
  const Instruction& instruction = checked.instruction;
  const unsigned value = instruction.has(Field::dpp8) ? 0 : instruction.field(Field::dpp_control);
  const isa::DppControl* control = isa::named_dpp_control(instruction.target(), value);
  if (value >= isa::kFirstNamedDppControl && control == nullptr) {
    report.add("dpp-control", "{} has no DPP control {:#x}", instruction.target().name, value);
  } else if (checked.is(Peculiarity::wide_dpp) && (control == nullptr || !control->takes_64_bits)) {
    report.add("dpp-64-bit", "{} has no such DPP control for a 64-bit operation",
               instruction.target().name);
  }
}

void check_offset(const CheckedInstruction& checked, Report& report) {
  const Instruction& instruction = checked.instruction;
  const isa::Bits& bits = instruction.layout().fields[Field::offset];
  const int64_t offset = instruction.field(Field::offset);
  if (checked.is(Peculiarity::no_offset) && offset != 0) {
    report.add("offset-range", "{} takes no offset on {}", instruction.descriptor().mnemonic(),
               instruction.target().name);
  } else if (checked.is(Peculiarity::no_negative_offset) &&
             bits.raw(instruction.words().data()) >> (bits.width - 1) != 0) {
    report.add("offset-range", "the offset is {}, and must be from 0 to {}", offset,
               (1 << (bits.width - 1)) - 1);
  }
}

/// Combinations of fields that each are legal alone.
void check_addressing(const CheckedInstruction& checked, Report& report) {
  const Instruction& instruction = checked.instruction;
  const auto is_set = [&](Field field) { return instruction.field(field) != 0; };
  const decoder::Operand address = checked.in(Field::address);
  if (is_set(Field::addr64) && (is_set(Field::idxen) || is_set(Field::offen))) {
    report.add("illegal-modifier", "addr64 excludes idxen and offen");
  }
  if (checked.is(Peculiarity::needs_address) && !address.is_vector() &&
      checked.in(Field::base).kind == decoder::OperandKind::none) {
    report.add("register-required", "on {} the address cannot be an offset alone",
               instruction.target().name);
  }
  if (is_set(Field::lds) && is_set(Field::tfe)) report.add("illegal-modifier", "lds excludes tfe");
  if (is_set(Field::scale_offset) && instruction.descriptor().format == isa::Format::flat &&
      (!address.is_vector() || address.words != 1)) {
    report.add("illegal-modifier", "scale_offset needs an offset in one VGPR");
  }
}

}  // namespace

void check_modifiers(const CheckedInstruction& checked, Report& report) {
  check_values(checked, report);
  if (checked.instruction.has(Field::dpp_control)) check_dpp(checked, report);
  if (checked.instruction.has(Field::offset)) {
    check_offset(checked, report);
    check_addressing(checked, report);
  }
}

}  // namespace gfxsim::sim::encoding
