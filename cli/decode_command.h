#pragma once

#include <string>
#include <vector>

#include "cli/exit_status.h"
#include "sim/loader/target_id.h"

namespace gfxsim::cli {

struct DecodeRequest {
  sim::TargetId target;
  std::vector<std::string> words;  // If there are none, standard input is read.
  bool wave64 = false;
  bool json = false;
  bool shrink = false;
};

ExitStatus execute(const DecodeRequest& request);

}  // namespace gfxsim::cli
