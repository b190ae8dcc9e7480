#pragma once

#include <filesystem>
#include <string>

#include "sim/report/diagnostic.h"

namespace gfxsim::sim {

/// Writes the report as SARIF 2.1.0. Review tools want paths from the top of a repository, so those
/// under `root`, an absolute path, are given from there.
std::string to_sarif(const Report& report, const std::filesystem::path& root);

}  // namespace gfxsim::sim
