#pragma once

#include <optional>
#include <vector>

#include "decoder/instruction.h"
#include "sim/analysis/conditions.h"

namespace gfxsim::sim {

/// What an instruction leaves in its result and in SCC, as far as `conditions` can state that.
std::vector<Binding> condition_results(const decoder::Instruction& instruction,
                                       const Conditions& conditions);

/// All ones if a branch on `tested` is taken, and otherwise zero.
Choice branch_outcome(const isa::Operation& branch, Term tested, const Conditions& conditions);

}  // namespace gfxsim::sim
