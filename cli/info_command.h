#pragma once

#include "cli/exit_status.h"
#include "cli/file_request.h"

namespace gfxsim::cli {

struct InfoRequest {
  FileRequest file;
  bool json = false;
};

ExitStatus execute(const InfoRequest& request);

}  // namespace gfxsim::cli
