#pragma once

#include "decoder/instruction.h"
#include "isa/target.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// What issuing one instruction adds to a wave's counts. The clock's unit is one wait state.
IssueCounts issue_cost(const decoder::Instruction& instruction, const isa::Target& target,
                       unsigned lanes);

}  // namespace gfxsim::sim
