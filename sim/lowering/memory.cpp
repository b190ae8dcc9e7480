#include "sim/lowering/memory.h"

#include <atomic>
#include <cstring>

#include "sim/access/atomics.h"
#include "sim/access/locate.h"
#include "sim/access/vector_access.h"
#include "sim/lowering/polling.h"
#include "sim/lowering/subword.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Operand;
using decoder::OperandKind;
using decoder::Role;
using isa::AccessKind;
using isa::AddressSpace;
using isa::MemoryAccess;
using isa::RegisterPart;

unsigned site_of(const Builder& b) { return b.address() / 4; }

void lower_scalar_load(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const Slot base = b.scalar_pair(instruction.operand(Role::scalar_base));
  const Slot offset = b.scalar(instruction.operand(Role::scalar_offset));
  const Slot result = b.scalar_destination(instruction.operand(Role::result));
  const unsigned bytes = memory.bytes;
  const uint64_t aligned = ~uint64_t{std::min(bytes, 4U) - 1};  // the hardware ignores low bits
  b.call([=, immediate = instruction.field(Field::offset), site = site_of(b)](Wave& wave) {
    const uint64_t address = (wave.pair(base) + wave.frame[offset] + immediate) & aligned;
    const std::byte* from = locate_global(wave, {address, bytes, AccessKind::load, site});
    uint32_t* const to = wave.frame + result;
    if (bytes < 4) {
      *to = 0;
      std::memcpy(to, from, bytes);
    }
    for (unsigned word = 0; word < bytes / 4; ++word) std::memcpy(to + word, from + 4 * word, 4);
  });
  if (memory.sign_extends)
    b.emit(bytes == 1 ? "s_sext_i32_i8" : "s_sext_i32_i16", {result, result});
}

/// The instruction's addresses, without its data.
VectorAccess addressing(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const Operand address = instruction.operand(Role::address);
  const Operand base = instruction.operand(Role::scalar_base);
  const bool wide = address.kind != OperandKind::none && address.words == 2;
  return {.space = memory.space,
          .kind = memory.kind,
          .bytes = memory.bytes,
          .sign_extends = memory.sign_extends,
          .address_low = b.row(address),
          .address_high = wide ? b.row(address, 1) : b.constant_row(0),
          .base = b.scalar_pair(base),
          .offset = static_cast<int32_t>(instruction.field(Field::offset)),
          .site = site_of(b)};
}

void emit_load(Builder& b, VectorAccess access, RegisterPart part, Slot result) {
  access.data = part == RegisterPart::whole ? result : b.new_row();
  b.emit("load", {}, b.keep(access));
  if (part == RegisterPart::whole) return;
  b.move(result, insert(b, result, Subword::half(part == RegisterPart::high_half), access.data));
}

void emit_store(Builder& b, VectorAccess access, RegisterPart part, Slot data) {
  access.data = part == RegisterPart::high_half ? extract(b, data, Subword::half(true)) : data;
  b.emit("store", {}, b.keep(access));
}

void emit_atomic(Builder& b, VectorAccess access, Slot data, Slot second,
                 std::optional<Slot> result) {
  access.data = data;
  const Atomic atomic{access, find_update(b.instruction().operation().memory.update), second,
                      result};
  b.emit("atomic", {}, b.keep(atomic));
}

void lower_vector_access(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const VectorAccess access = addressing(b, memory);
  const Operand result = instruction.operand(Role::result);
  const Operand data = instruction.operand(Role::data);
  if (memory.kind == AccessKind::load) {
    emit_load(b, access, memory.part, b.vector_register(result));
  } else if (memory.kind == AccessKind::store) {
    emit_store(b, access, memory.part, b.vector_register(data));
  } else {
    // A second value has a field of its own in LDS, and elsewhere follows the first.
    const Operand data1 = instruction.operand(Role::data1);
    const Slot second = data1.kind != OperandKind::none ? b.vector_register(data1)
                                                        : b.vector_register(data, memory.bytes / 4);
    const bool returns = result.kind != OperandKind::none;
    emit_atomic(b, access, b.vector_register(data), second,
                returns ? std::optional(b.vector_register(result)) : std::nullopt);
  }
}

void lower_two_address_access(Builder& b, const MemoryAccess& memory) {
  const decoder::Instruction& instruction = b.instruction();
  const Operand result = instruction.operand(Role::result);
  const unsigned words = memory.bytes / 4;
  VectorAccess access = addressing(b, memory);

  // The first result must not reach what the second access still has to read.
  const auto preserved = [&](Slot row, unsigned count) {
    if (memory.kind == AccessKind::store) return row;
    const bool overlaps = row + count * b.lanes() > b.vector_register(result) &&
                          row < b.vector_register(result, words);
    if (!overlaps) return row;
    const Slot copy = b.apply("v_mov_b32", {row});
    if (count == 2) b.apply("v_mov_b32", {Slot(row + b.lanes())});
    return copy;
  };
  access.address_low = preserved(access.address_low, 1);
  const bool has_data = memory.kind != AccessKind::load;
  const Slot data[] = {
      has_data ? b.row(instruction.operand(Role::data)) : Slot{},
      has_data ? preserved(b.row(instruction.operand(Role::data1)), words) : Slot{}};

  for (const unsigned i : {0, 1}) {
    access.offset =
        instruction.field(i == 0 ? Field::offset0 : Field::offset1) * memory.pair_stride;
    if (memory.kind == AccessKind::load) {
      emit_load(b, access, memory.part, b.vector_register(result, i * words));
    } else if (memory.kind == AccessKind::store) {
      emit_store(b, access, memory.part, data[i]);
    } else {
      emit_atomic(b, access, data[i], data[i], b.vector_register(result, i * words));
    }
  }
}

bool may_be_polling(const decoder::Instruction& instruction, const MemoryAccess& memory) {
  if (memory.space == AddressSpace::lds || memory.space == AddressSpace::scratch) return false;
  if (memory.kind == AccessKind::load) return instruction.field(Field::coherence) != 0;
  return instruction.operand(Role::result).kind != OperandKind::none;
}

}  // namespace

bool is_plain_access(const isa::Operation& operation) {
  const MemoryAccess& memory = operation.memory;
  if (memory.kind == AccessKind::none || memory.space == AddressSpace::buffer) return false;
  if (operation.unit == isa::Unit::smem) {
    return memory.kind == AccessKind::load && memory.space == AddressSpace::global;
  }
  return memory.kind != AccessKind::atomic || find_update(memory.update) != nullptr;
}

void lower_access(Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  const MemoryAccess& memory = instruction.operation().memory;
  if (instruction.field(Field::gds) != 0) b.unsupported("GDS");
  if (instruction.field(Field::lds) != 0) b.unsupported("loads into LDS");

  if (instruction.operation().unit == isa::Unit::smem) {
    lower_scalar_load(b, memory);
  } else if (memory.pair_stride != 0) {
    lower_two_address_access(b, memory);
  } else {
    lower_vector_access(b, memory);
  }
  if (may_be_polling(instruction, memory)) note_poll(b);
}

// There are no caches, but these are how a kernel orders its accesses, and the host must do so too.
void lower_cache_control(Builder& b) {
  b.call([](Wave&) { std::atomic_thread_fence(std::memory_order_seq_cst); });
}

}  // namespace gfxsim::sim
