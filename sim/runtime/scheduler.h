#pragma once

#include <deque>
#include <functional>

#include "sim/runtime/resident_group.h"

namespace gfxsim::sim {

/// Calls its argument once on each of a launch's threads, and returns when all have.
using OnThreads = std::function<void(const std::function<void()>& work)>;

/// Runs every workgroup in `residents`, to which it adds as it needs.
LaunchResult run_workgroups(LaunchState& launch, std::deque<ResidentGroup>& residents,
                            const RunOptions& options, const OnThreads& on_threads);

}  // namespace gfxsim::sim
