#include "sim/checks/encoding/check.h"

#include "decoder/constant_bus.h"
#include "sim/checks/encoding/judges.h"

namespace gfxsim::sim::encoding {
namespace {

using decoder::Instruction;
using decoder::OperandKind;

/// At least as many as take the constant bus, and much quicker to count.
unsigned scalar_sources(const Instruction& instruction) {
  unsigned count = instruction.descriptor().implicit_uses().contains(isa::Implicit::m0);
  for (unsigned i = 0; i < instruction.source_count(); ++i) {
    const decoder::Operand source = instruction.source(i);
    count += source.kind != OperandKind::none && source.kind != OperandKind::inline_constant &&
             !source.is_vector();
  }
  return count;
}

void check_constant_bus(const Instruction& instruction, const KernelDescriptor& /*kernel*/,
                        std::vector<Finding>& findings) {
  if (!instruction.descriptor().is_pair() && scalar_sources(instruction) <= 1) return;
  const auto [used, limit] = decoder::constant_bus_use(instruction);
  if (used <= limit) return;
  Report(findings).add("constant-bus-limit", "it reads {} scalar values, and on {} it may read {}",
                       used, instruction.target().name, limit);
}

void check_alone(const CheckedInstruction& checked, const KernelDescriptor& kernel,
                 Report& report) {
  check_registers(checked, kernel, report);
  check_operands(checked, report);
  check_modifiers(checked, report);
}

void check_all_operands(const Instruction& instruction, const KernelDescriptor& kernel,
                        std::vector<Finding>& findings) {
  Report report(findings);
  if (!instruction.descriptor().is_pair())
    return check_alone(CheckedInstruction(instruction), kernel, report);
  const std::array halves{instruction.half(0), instruction.half(1)};
  const CheckedInstruction x(halves[0]);
  const CheckedInstruction y(halves[1]);
  check_alone(x, kernel, report);
  check_alone(y, kernel, report);
  check_pair(x, y, report);
}

}  // namespace

constinit const Check kConstantBusCheck = instruction_check<check_constant_bus>(
    kConstantBusName, "too many scalar values in one vector instruction", true);
constinit const Check kOperandsCheck = instruction_check<check_all_operands>(
    kOperandsName, "other illegal operands, such as a misaligned tuple", true);

void check_encoding(const Instruction& instruction, const KernelDescriptor& kernel,
                    std::vector<Finding>& findings) {
  check_constant_bus(instruction, kernel, findings);
  check_all_operands(instruction, kernel, findings);
}

}  // namespace gfxsim::sim::encoding
