#pragma once

#include <cstdint>

#include "sim/interp/program.h"
#include "sim/state/fault.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// Runs the wave from its `block` until it ends, reaches a barrier or has used its slice. If that
/// throws a WaveFault, the wave's `pc` is the address of the instruction to blame.
void run_wave(Program& program, Wave& wave, uint64_t max_instructions);

}  // namespace gfxsim::sim
