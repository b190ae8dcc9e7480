#pragma once

#include <string_view>
#include <vector>

#include "decoder/instruction.h"
#include "isa/target.h"
#include "sim/checks/finding.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

inline constexpr std::string_view kPastAllocationRule = "vgpr-past-allocation";

/// The findings of `constant-bus` and `operands`, which need only the instruction itself. They
/// have no place, text or count yet.
std::vector<Finding> broken_encoding_rules(const decoder::Instruction& instruction,
                                           const isa::Target& target,
                                           const KernelDescriptor& kernel);

}  // namespace gfxsim::sim
