#pragma once

#include <optional>

#include "decoder/instruction.h"

namespace gfxsim::decoder {

/// The same operation on the same operands in VOP1, VOP2 or VOPC, keeping any DPP; a named VCC
/// becomes an implicit one. Nothing if the instruction is not VOP3 or no such form can hold it.
std::optional<Instruction> shrink(const Instruction& instruction);

}  // namespace gfxsim::decoder
