#pragma once

#include <cstddef>
#include <string>

#include "decoder/instruction.h"

namespace gfxsim::decoder {

/// Room enough for the text of any instruction.
inline constexpr size_t kMaxTextSize = 1024;

/// Writes the instruction in LLVM's syntax, with no terminator, and returns where the text ends.
char* print(const Instruction& instruction, char* buffer);

std::string to_text(const Instruction& instruction);

}  // namespace gfxsim::decoder
