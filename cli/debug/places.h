#pragma once

#include <string_view>

#include "cli/debug/engine.h"

/// Looks up the places that commands name. Each function throws InputError unless the launch has
/// it.
namespace gfxsim::cli::debug {

WorkgroupId find_workgroup(std::string_view text, const Debugger& debugger);

WaveId find_wave(std::string_view text, const WorkgroupId& workgroup, const Debugger& debugger);

struct Location {
  Breakpoint breakpoint;  // It stops every wave there.
  std::string remarks;    // These lines tell the user if a later line had to be chosen.
};

/// Reads `LINE`, `FILE:LINE`, `*OFFSET`, `0xOFFSET`, a function or a label.
Location find_location(std::string_view text, const Code& code);

}  // namespace gfxsim::cli::debug
