#include "sim/lowering/buffers.h"

#include "sim/lowering/memory.h"
#include "sim/lowering/placed_atomic.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Operand;
using decoder::Role;
using isa::AccessKind;
using isa::MemoryAccess;

void lower_buffer_load(Builder& b, BufferAccess access, isa::RegisterPart part) {
  if (b.instruction().field(Field::lds) != 0) b.unsupported("loads into LDS");
  const Slot result = b.vector_register(b.instruction().operand(Role::result));
  access.plain.data = row_to_load(b, part, result);
  b.emit("load_buffer", {}, b.keep(access));
  finish_load(b, part, result, access.plain.data);
  report_residency(b);
}

}  // namespace

BufferAccess buffer_addressing(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const Operand address = instruction.operand(Role::address);
  const bool addr64 = instruction.field(Field::addr64) != 0;
  const bool indexed = !addr64 && instruction.field(Field::idxen) != 0;
  const bool has_offset = addr64 || instruction.field(Field::offen) != 0;
  return {.plain = {.space = isa::AddressSpace::global,
                    .kind = memory.kind,
                    .bytes = memory.bytes,
                    .sign_extends = memory.sign_extends,
                    .address_low = has_offset ? b.row(address, indexed ? 1 : 0) : b.constant_row(0),
                    .address_high = addr64 ? b.row(address, 1) : b.constant_row(0),
                    .base = b.new_scalar(),
                    .mask = b.new_scalar(),
                    .site = site_of(b)},
          .generation = b.target().generation,
          .descriptor = b.scalar_pair(instruction.operand(Role::scalar_base)),
          .scalar_offset = b.scalar(instruction.operand(Role::scalar_offset)),
          .immediate = static_cast<uint32_t>(instruction.field(Field::offset)),
          .index = indexed ? std::optional(b.row(address)) : std::nullopt,
          .spare_row = b.new_row(),
          .addr64 = addr64};
}

void lower_buffer_access(Builder& b, const MemoryAccess& memory) {
  BufferAccess access = buffer_addressing(b, memory);
  if (memory.kind == AccessKind::load) {
    lower_buffer_load(b, access, memory.part);
  } else if (memory.kind == AccessKind::store) {
    const Slot data = b.vector_register(b.instruction().operand(Role::data));
    access.plain.data = row_to_store(b, memory.part, data);
    b.emit("store_buffer", {}, b.keep(access));
  } else {
    lower_placed_atomic(b, memory, [access](const Wave& wave) {
      return [buffer = Buffer(wave, access), bytes = access.plain.bytes](unsigned lane) {
        return buffer.address(lane, 0, bytes);
      };
    });
  }
}

void report_residency(Builder& b) {
  if (b.instruction().field(Field::tfe) == 0) return;
  const Operand result = b.instruction().operand(Role::result);
  b.emit("v_mov_b32", {b.constant_row(0), b.vector_register(result, result.words - 1)});
}

}  // namespace gfxsim::sim
