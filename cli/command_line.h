#pragma once

#include "cli/exit_status.h"

namespace gfxsim::cli {

/// Reads the command line and carries it out. Throws InputError on bad usage or bad input.
ExitStatus run_command_line(int argc, const char* const* argv);

}  // namespace gfxsim::cli
