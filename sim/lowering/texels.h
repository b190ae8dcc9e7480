#pragma once

#include "sim/lowering/memory.h"

namespace gfxsim::sim {

/// The data of a formatted buffer or image instruction.
inline ir::Texels texels_of(const Builder& b, unsigned components, bool halves) {
  const isa::Target& target = b.target();
  return {.components = static_cast<uint8_t>(components),
          .halves = halves,
          .packed = halves && !target.has(isa::Feature::unpacked_d16),
          .keeps_rest = !loads_whole_registers(b),
          .repeats_first = target.has(isa::Quirk::stores_repeat_first_component)};
}

/// The first register that a load writes or a store reads.
inline Slot data_row(const Builder& b, isa::AccessKind kind) {
  return b.vector_register(b.instruction().operand(
      kind == isa::AccessKind::load ? decoder::Role::result : decoder::Role::data));
}

}  // namespace gfxsim::sim
