#pragma once

#include <string>
#include <vector>

#include "cli/exit_status.h"
#include "cli/report_files.h"
#include "sim/checks/file_check.h"

namespace gfxsim::cli {

struct CheckRequest {
  std::vector<std::string> paths;
  sim::FileCheckOptions options;
  ReportFiles reports;
};

ExitStatus execute(const CheckRequest& request);

}  // namespace gfxsim::cli
