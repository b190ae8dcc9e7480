#pragma once

#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// The body of a vector instruction: its operation's own, or the form of it that the clamp bit or
/// an early target calls for.
const Body& body_for(const Builder& b, const decoder::Instruction& instruction);

}  // namespace gfxsim::sim
