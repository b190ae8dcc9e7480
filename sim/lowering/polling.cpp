#include "sim/lowering/polling.h"

#include "decoder/memory_class.h"
#include "sim/analysis/spinning.h"

namespace gfxsim::sim {

bool may_be_polling(const Builder& b) {
  using isa::AccessKind;
  const decoder::Instruction& instruction = b.instruction();
  const isa::MemoryAccess& memory = instruction.operation().memory;
  if (instruction.field(isa::Field::gds) != 0) return memory.kind != AccessKind::store;
  if (memory.space == isa::AddressSpace::scratch) return false;
  const bool returns =
      instruction.operand(decoder::Role::result).kind != decoder::OperandKind::none;
  if (memory.space != isa::AddressSpace::lds) {
    return memory.kind == AccessKind::load
               ? decoder::scope_of(instruction) != isa::Scope::compute_unit
               : returns;
  }
  // LDS has no cache policy to mark a flag, so only the loop around the access can tell.
  const auto offset = static_cast<int64_t>(b.address() - b.context().entry);
  return returns && !is_compare_swap(instruction.operation()) && spins(b.context().code(), offset);
}

}  // namespace gfxsim::sim
