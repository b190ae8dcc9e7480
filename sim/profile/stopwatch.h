#pragma once

#include <memory>

#include "isa/timing.h"
#include "sim/passes/observer.h"
#include "sim/profile/profile.h"

namespace gfxsim::sim::profile {

/// Keeps a clock for each wave, as if it ran alone, and charges every cycle to a row of `launch`.
/// It fills the timeline of the wave that `launch` names there. It serves one thread.
std::unique_ptr<Observer> new_stopwatch(KernelProfile& launch, const isa::Timing& timing);

}  // namespace gfxsim::sim::profile
