#pragma once

#include "cli/exit_status.h"
#include "cli/file_request.h"

namespace gfxsim::cli {

struct DisasmRequest {
  FileRequest file;
  bool implicit = false;
};

ExitStatus execute(const DisasmRequest& request);

}  // namespace gfxsim::cli
