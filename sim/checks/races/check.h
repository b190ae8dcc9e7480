#pragma once

#include "sim/checks/check.h"

/// Finds conflicting accesses of different waves that nothing orders. See docs/checks/races.md.
namespace gfxsim::sim::races {

inline constexpr std::string_view kName = "races";
extern const Check kCheck;

}  // namespace gfxsim::sim::races
