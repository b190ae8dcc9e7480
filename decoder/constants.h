#pragma once

// The bits that the hardware supplies for a constant, which depend on the operand that takes it.

#include <cstdint>

#include "decoder/instruction.h"

namespace gfxsim::decoder {

uint64_t inline_constant(const Instruction& instruction, const isa::Parameter& parameter,
                         const Operand& operand);
uint64_t literal_constant(const Instruction& instruction, const Operand& operand);

inline uint8_t literal_selector(unsigned words) {
  return words == 2 ? isa::kLiteral64Selector : isa::kLiteralSelector;
}

}  // namespace gfxsim::decoder
