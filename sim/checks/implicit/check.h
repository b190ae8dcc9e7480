#pragma once

#include "sim/checks/check.h"

/// Finds implicit state that a descriptor omits, or that is read before it is written.
namespace gfxsim::sim::implicit {

inline constexpr std::string_view kName = "implicit";
extern const Check kCheck;

}  // namespace gfxsim::sim::implicit
