#include "sim/lowering/buffers.h"

#include "sim/lowering/lds.h"
#include "sim/lowering/memory.h"
#include "sim/lowering/rule.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Operand;
using decoder::Role;
using isa::AccessKind;
using isa::MemoryAccess;

void lower_buffer_load(Builder& b, const ir::Access& access, isa::RegisterPart part) {
  if (b.instruction().field(Field::lds) != 0)
    return store_into_lds(b, load_into_temporaries(b, access), access.bytes);
  emit_load(b, access, part, b.vector_register(b.instruction().operand(Role::result)));
  report_residency(b);
}

RULE(buffer_store_lds_dword) = [](Builder& b) {
  const ir::Access source = lds_end(b, AccessKind::load, 4, lanes_after_m0(b, 0xffff, 2));
  const Slot data = load_into_temporaries(b, source);
  emit_store(b, buffer_addressing(b, irregular_access(b, AccessKind::store, 4)),
             isa::RegisterPart::whole, data);
};

}  // namespace

ir::Access buffer_addressing(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const Operand address = instruction.operand(Role::address);
  const bool addr64 = instruction.field(Field::addr64) != 0;
  const bool indexed = !addr64 && instruction.field(Field::idxen) != 0;
  const bool has_offset = addr64 || instruction.field(Field::offen) != 0;
  return new_access(
      b, memory,
      ir::BufferAddress{.descriptor = b.scalar_pair(instruction.operand(Role::scalar_base)),
                        .scalar_offset = b.scalar(instruction.operand(Role::scalar_offset)),
                        .immediate = static_cast<uint32_t>(instruction.field(Field::offset)),
                        .low = has_offset ? b.row(address, indexed ? 1 : 0) : b.constant_row(0),
                        .high = addr64 ? b.row(address, 1) : b.constant_row(0),
                        .index = indexed ? std::optional(b.row(address)) : std::nullopt,
                        .addr64 = addr64});
}

void lower_buffer_access(Builder& b, const MemoryAccess& memory) {
  const ir::Access access = buffer_addressing(b, memory);
  if (memory.kind == AccessKind::load) {
    lower_buffer_load(b, access, memory.part);
  } else if (memory.kind == AccessKind::store) {
    const Slot data = b.vector_register(b.instruction().operand(Role::data));
    emit_store(b, access, memory.part, data);
  } else {
    emit_atomic_in_place(b, access, memory.update);
  }
}

void report_residency(Builder& b) {
  if (b.instruction().field(Field::tfe) == 0) return;
  const Operand result = b.instruction().operand(Role::result);
  b.emit("v_mov_b32", {b.constant_row(0), b.vector_register(result, result.words - 1)});
}

}  // namespace gfxsim::sim
