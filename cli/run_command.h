#pragma once

#include <functional>
#include <vector>

#include "cli/argument_spec.h"
#include "cli/exit_status.h"
#include "cli/file_request.h"
#include "sim/report/report_files.h"
#include "sim/runtime/launch.h"
#include "sim/runtime/options.h"
#include "sim/trace/recorders.h"

namespace gfxsim::cli {

struct RunRequest {
  FileRequest file;
  sim::Launch launch;  // without its arguments
  std::vector<ArgumentSpec> arguments;
  sim::RunOptions options;
  sim::Policy policy;
  sim::ReportFiles reports;
  sim::RecordingOptions recording;
};

/// Is called once a launch has its arguments, and returns a plugin to follow it, such as the
/// debugger.
using AttachPlugin = std::function<sim::Plugin*(const sim::Launch&)>;

ExitStatus execute(const RunRequest& request, const AttachPlugin& attach = nullptr);

}  // namespace gfxsim::cli
