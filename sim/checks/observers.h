#pragma once

#include "sim/checks/finding.h"
#include "sim/lowering/context.h"
#include "sim/passes/observer.h"

namespace gfxsim::sim {

/// Adds those that apply `checks` to a launch. They refer to `context`.
void add_check_observers(CheckSet checks, const LoweringContext& context, Observers& observers);

}  // namespace gfxsim::sim
