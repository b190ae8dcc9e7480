#include "isa/hardware_registers.h"
#include "sim/checks/encoding/judges.h"

namespace gfxsim::sim::encoding {
namespace {

using decoder::Operand;
using decoder::OperandKind;
using isa::Field;
using isa::OperandClass;
using isa::Peculiarity;

RuleId rule_against(OperandClass found, isa::OperandClasses refused) {
  if (found == OperandClass::vector) return "scalar-required";
  if (found == OperandClass::lds_direct) return "lds-direct";
  if (found == OperandClass::literal || found == OperandClass::literal64)
    return "literal-not-allowed";
  if (refused.contains(OperandClass::sgpr) && refused.contains(OperandClass::m0) &&
      refused.contains(OperandClass::null)) {
    return "vgpr-required";
  }
  if (found == OperandClass::inline_constant) return "register-required";
  return "register-not-allowed";
}

void check_classes(const CheckedInstruction& checked, Report& report) {
  isa::OperandClasses present;
  for (unsigned i = 0; i < checked.parameters().size(); ++i) {
    const Operand& operand = checked.operand(i);
    if (operand.kind == OperandKind::none || operand.implicit) continue;
    const OperandClass found = isa::class_of(operand.kind, operand.index);
    const isa::OperandClasses refused = checked.constraints.refused_operands[i];
    present.insert(found);
    // In wave64 a lane mask is a pair, which its type does not say.
    if (refused.contains(found) || (found == OperandClass::m0 && operand.words > 1)) {
      report.add(rule_against(found, refused), "{} cannot be {} in this instruction on {}",
                 describe(checked.parameters()[i].slot), describe(operand),
                 checked.instruction.target().name);
    }
  }
  if (present.contains(OperandClass::literal) && present.contains(OperandClass::literal64)) {
    report.add("two-literals", "it has a 32-bit and a 64-bit literal, and there is room for one");
  }
}

void check_packed_sgprs(const CheckedInstruction& checked, Report& report) {
  for (const Operand& source : split_scalar_sources(checked)) {
    report.add(
        "packed-sgpr-op-sel",
        "{} reads one SGPR for both halves of {}, and op_sel and op_sel_hi pick different ones",
        checked.instruction.target().name, describe(source));
  }
}

void check_accumulator(const CheckedInstruction& checked, Report& report) {
  constexpr unsigned kWordsInOnePass = 4;
  const Operand result = checked.in(Field::dst);
  const Operand addend = checked.in(Field::src2);
  if (result.words > kWordsInOnePass && result.index != addend.index && overlap(result, addend)) {
    report.add("accumulator-overlap", "the addend {} partly overlaps the result {}",
               describe(addend), describe(result));
  }
}

void check_early_result(const CheckedInstruction& checked, Report& report) {
  for (unsigned i = 1; i < checked.parameters().size(); ++i) {
    if (!overlap(checked.operand(0), checked.operand(i))) continue;
    report.add("result-overlap", "it writes {} before it has finished reading {}",
               describe(checked.operand(0)), describe(checked.operand(i)));
  }
}

void check_hardware_register(const decoder::Instruction& instruction, Report& report) {
  if (instruction.source_count() == 0 ||
      instruction.descriptor().sources()[0].immediate != isa::Immediate::hardware_register) {
    return;
  }
  const isa::HardwareRegisterField named(instruction.source(0).value);
  if (isa::hardware_register(instruction.target(), named.id) != nullptr) return;
  const bool reads_wave_id = instruction.operation().kind != isa::OperationKind::set_register &&
                             isa::is_retired_wave_id(instruction.target(), named.id);
  report.add(reads_wave_id ? Level::caution : Level::finding, "hardware-register",
             "{} has no hardware register {}", instruction.target().name, named.id);
}

}  // namespace

std::vector<Operand> split_scalar_sources(const CheckedInstruction& checked) {
  std::vector<Operand> sources;
  for (const Field slot : {Field::src0, Field::src1, Field::src2}) {
    const Operand source = checked.in(slot);
    const bool is_scalar = source.kind == OperandKind::sgpr || source.kind == OperandKind::ttmp ||
                           source.kind == OperandKind::special;
    if (is_scalar && source.high != source.high_hi) sources.push_back(source);
  }
  return sources;
}

void check_operands(const CheckedInstruction& checked, Report& report) {
  check_classes(checked, report);
  if (checked.is(Peculiarity::one_sgpr_for_both)) check_packed_sgprs(checked, report);
  if (checked.is(Peculiarity::whole_accumulator)) check_accumulator(checked, report);
  if (checked.is(Peculiarity::early_result)) check_early_result(checked, report);
  if (checked.instruction.descriptor().format == isa::Format::sopk) {
    check_hardware_register(checked.instruction, report);
  }
}

}  // namespace gfxsim::sim::encoding
