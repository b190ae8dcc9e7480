#pragma once

#include <string>

#include "cli/exit_status.h"

namespace gfxsim::cli {

struct RulesRequest {
  std::string name;  // It is empty for every rule.
  bool json = false;
};

ExitStatus execute(const RulesRequest& request);

}  // namespace gfxsim::cli
