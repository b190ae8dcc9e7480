#pragma once

#include <string_view>

#include "sim/runtime/options.h"

/// How users spell the core's enumerations.
namespace gfxsim::sim {

Engine parse_engine(std::string_view text);

}  // namespace gfxsim::sim
