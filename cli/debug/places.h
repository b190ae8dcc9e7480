#pragma once

#include <string_view>

#include "cli/debug/debugger.h"
#include "sim/runtime/launch.h"

/// The places that commands name. Each function throws InputError unless the launch has it.
namespace gfxsim::cli::debug {

WorkgroupId find_workgroup(std::string_view text, const sim::Launch& launch);

/// The last workgroup along an axis may have fewer waves than the others.
WaveId find_wave(std::string_view text, const WorkgroupId& workgroup, const sim::Launch& launch,
                 unsigned wave_size);

struct Location {
  Breakpoint breakpoint;  // that stops every wave there
  std::string remarks;    // whole lines, if the line that was named has no code
};

/// `LINE`, `FILE:LINE`, `*OFFSET`, `0xOFFSET`, a function or a label.
Location find_location(std::string_view text, const Code& code);

}  // namespace gfxsim::cli::debug
