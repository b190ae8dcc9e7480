#include "sim/lowering/issue_cost.h"

#include "decoder/matrix_passes.h"
#include "isa/timing.h"

namespace gfxsim::sim {

IssueCounts issue_cost(const decoder::Instruction& instruction, const isa::Target& target,
                       unsigned lanes) {
  const isa::Operation& operation = instruction.operation();
  if (operation.kind == isa::OperationKind::nop) {
    const unsigned wait_states = target.nop_wait_states(instruction.source(0).value);
    return {1, wait_states, wait_states};
  }
  if (operation.kind == isa::OperationKind::sleep)
    return {1, 1 + isa::sleep_wait_states(target, instruction.source(0).value), 0};
  if (const unsigned passes = passes_of(instruction)) return {1, passes, 0};
  // A SIMD that is 32 lanes wide issues a wave64's vector instruction twice.
  const bool vector = operation.implicit_uses.contains(isa::Implicit::exec) &&
                      operation.unit != isa::Unit::salu && operation.unit != isa::Unit::control;
  const bool twice = vector && lanes == 64 && target.has(isa::Feature::wave32);
  return {1, twice ? 2U : 1U, 0};
}

}  // namespace gfxsim::sim
