#pragma once

#include <string>

#include "cli/exit_status.h"
#include "sim/loader/target_id.h"

namespace gfxsim::cli {

struct IsaRequest {
  sim::TargetId target;
  std::string name;  // empty for the target's coverage
  bool wave64 = false;
  bool json = false;
};

ExitStatus execute(const IsaRequest& request);

}  // namespace gfxsim::cli
