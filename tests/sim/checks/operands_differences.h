#pragma once

#include "decoder/instruction.h"
#include "sim/plugin/finding.h"

/// Where the operand rules part from LLVM's assembler. docs/checks/operands.md gives the reasons.
namespace gfxsim::test {

bool only_llvm_refuses(const decoder::Instruction& instruction);
bool only_llvm_accepts(const decoder::Instruction& instruction, const sim::Finding& finding);

}  // namespace gfxsim::test
