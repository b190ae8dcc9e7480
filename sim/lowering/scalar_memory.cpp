#include "sim/lowering/scalar_memory.h"

#include <algorithm>

#include "sim/lowering/atomic_rules.h"
#include "sim/lowering/memory.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Role;
using isa::AccessKind;
using isa::AddressSpace;
using isa::MemoryAccess;

ir::ScalarAddress scalar_address(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const bool aligns_parts = b.target().has(isa::Quirk::scalar_address_parts_aligned);
  const uint8_t ignored = aligns_parts ? std::min<uint8_t>(memory.bytes, 4) - 1 : 0;
  const uint8_t scale = memory.space == AddressSpace::scratch  ? 64
                        : memory.space == AddressSpace::global ? offset_scale(instruction, memory)
                                                               : 1;
  const ir::ScalarAddress address{.immediate = instruction.field(Field::offset) & ~int64_t{ignored},
                                  .base = b.scalar_pair(instruction.operand(Role::scalar_base)),
                                  .offset = b.scalar(instruction.operand(Role::scalar_offset)),
                                  .scale = scale,
                                  .ignored_offset_bits = ignored,
                                  .is_buffer = memory.space == AddressSpace::buffer};
  if (address.is_buffer && aligns_parts && address.immediate < 0)
    throw WaveFault{FaultKind::address, "a scalar buffer load has a negative offset"};
  return address;
}

}  // namespace

void lower_scalar_access(Builder& b, const MemoryAccess& memory) {
  ir::Access access = new_access(b, memory, scalar_address(b, memory));
  const decoder::Operand result = b.instruction().operand(Role::result);
  const decoder::Operand data = b.instruction().operand(Role::data);
  access.data =
      memory.kind == AccessKind::load ? b.scalar_destination(result) : b.scalar_pair(data);
  if (memory.kind == AccessKind::atomic) {
    const bool returns = result.kind != decoder::OperandKind::none;
    access.atomic = {update_for(b, memory.update), Slot(access.data + data.words - access.words()),
                     returns ? std::optional(b.scalar_destination(result)) : std::nullopt};
  }
  b.add(access);
}

}  // namespace gfxsim::sim
