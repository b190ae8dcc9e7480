#pragma once

#include <string>

#include "cli/debug/engine.h"

/// The debugger's state as text. All but the `describe` functions give whole lines.
namespace gfxsim::cli::debug {

/// "workgroup (3, 0, 0), wave 1".
std::string describe(const WaveId& wave);

/// "saxpy.cl:12".
std::string describe(const Line& line);

/// "saxpy.cl:12, offsets 40, 96, only wave 1".
std::string describe(const Breakpoint& breakpoint);

/// The wave, its source line and its next instruction.
std::string position_of(const TrackedWave& wave, const Code& code);

/// Its function, then each caller.
std::string backtrace_of(const TrackedWave& wave, const Code& code);

std::string table_of_waves(const std::list<TrackedGroup>& groups, const TrackedWave* chosen,
                           const Code& code);

/// The instructions around an offset, with an arrow at `current`.
std::string disassembly_around(int64_t offset, const Site* current, const Code& code);

/// The source around a line, likewise. Throws InputError if its file is gone.
std::string source_around(const Line& middle, const Line* current);

}  // namespace gfxsim::cli::debug
