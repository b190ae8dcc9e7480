#pragma once

#include <string>

#include "cli/diagnostics.h"
#include "cli/suggestion.h"
#include "sim/launch/result.h"
#include "sim/loader/code_file.h"

/// Every JSON format that the program writes. Each is valid whatever bytes a file's names hold.
namespace gfxsim::cli {

std::string report_json(const sim::LaunchResult& result, const Locator& locator);

std::string info_json(const sim::CodeObjects& objects, const Suggester& suggester);

}  // namespace gfxsim::cli
