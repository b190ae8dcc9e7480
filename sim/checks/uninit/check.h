#pragma once

#include "sim/checks/check.h"

/// Finds values that were never written, and that reach a branch, an address or a global store.
namespace gfxsim::sim::uninit {

inline constexpr std::string_view kName = "uninit";
extern const Check kCheck;

std::vector<RuleRecord> list_rules();

}  // namespace gfxsim::sim::uninit
