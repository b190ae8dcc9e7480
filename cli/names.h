#pragma once

#include <string_view>

#include "sim/launch/options.h"
#include "sim/launch/result.h"

/// How the command line and the report spell the core's enumerations.
namespace gfxsim::cli {

std::string_view name_of(sim::Check check);
std::string_view name_of(sim::FaultKind kind);

/// `all`, `none` or a list. Throws InputError on a check that is unknown or not implemented.
sim::CheckSet parse_checks(std::string_view text);

sim::Engine parse_engine(std::string_view text);

}  // namespace gfxsim::cli
