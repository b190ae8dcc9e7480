#pragma once

#include <string>

#include "sim/report/diagnostic.h"

namespace gfxsim::sim {

inline constexpr int kReportVersion = 1;

/// Writes the report that docs/cli.md describes.
std::string to_json(const Report& report);

}  // namespace gfxsim::sim
