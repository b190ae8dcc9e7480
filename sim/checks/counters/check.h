#pragma once

#include "sim/checks/check.h"

/// Finds registers that are used while a memory operation on them may be pending.
namespace gfxsim::sim::counters {

inline constexpr std::string_view kName = "waitcnt";
extern const Check kCheck;

}  // namespace gfxsim::sim::counters
