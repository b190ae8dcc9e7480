#pragma once

#include <memory>

#include "sim/lowering/context.h"
#include "sim/passes/observer.h"

namespace gfxsim::sim {

/// Finds conflicting accesses of different waves that nothing orders. See docs/checks/races.md.
std::unique_ptr<Observer> new_race_observer(const LoweringContext& context);

}  // namespace gfxsim::sim
