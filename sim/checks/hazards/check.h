#pragma once

#include "sim/checks/check.h"

/// Finds consumers that follow their producers too closely.
namespace gfxsim::sim::hazards {

inline constexpr std::string_view kName = "wait-states";
extern const Check kCheck;

}  // namespace gfxsim::sim::hazards
