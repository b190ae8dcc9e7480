#pragma once

#include "sim/analysis/footprint.h"
#include "sim/passes/probes.h"

namespace gfxsim::sim {

/// Whether the instruction being lowered only passes `read` on, as compilers do without knowing
/// whether it holds anything: a merge of lane masks, a spill, a save that is later restored.
bool is_blind_read(const Probes& probes, const RegisterUse& read);

}  // namespace gfxsim::sim
