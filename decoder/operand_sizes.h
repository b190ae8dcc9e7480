#pragma once

// Which operands an instruction has and how wide they are, where its other fields decide that.

#include <array>
#include <cstdint>

#include "decoder/instruction.h"

namespace gfxsim::decoder {

/// How many registers the operand takes; 0 if it is absent.
uint8_t operand_words(const Instruction& instruction, const isa::Parameter& parameter);

/// Whether a field names the lane mask. If none does, it is VCC.
inline bool names_mask(const Instruction& instruction, const isa::Parameter& parameter) {
  return instruction.has(parameter.slot) &&
         (!instruction.has(Field::sdst_named) || instruction.field(Field::sdst_named) != 0);
}

/// A source's bit in `neg`, `op_sel` and their like. For any other slot, a bit that none has.
inline unsigned source_bit(Field slot) {
  const bool is_source = slot >= Field::src0 && slot <= Field::src2;
  return is_source ? static_cast<unsigned>(slot) - static_cast<unsigned>(Field::src0) : 31;
}

struct AddressParts {
  unsigned count = 0;
  std::array<uint8_t, 13> words{};
};
AddressParts image_address_parts(const Instruction& instruction);

}  // namespace gfxsim::decoder
