#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/report/diagnostic.h"

/// Formats reports as a compiler would print them.
namespace gfxsim::sim {

enum class Severity : uint8_t { info, note, warning, error };

struct Remark {
  Severity severity;
  std::string message;
  std::string origin = "gfxsim";
};

/// Returns a warning or, for a caution, a note. A second remark names the other instruction, if
/// there is one. A long path is cut to its last branches unless `in_full`.
std::vector<Remark> remarks_on(const Diagnostic& diagnostic, bool in_full = true);

Remark remark_on(const Omission& omission);
Remark remark_on(const LocatedFault& fault);

/// Returns "FILE:LINE" with any column, relative to the working directory if the file is under it.
std::string describe(const SourceLine& source);

/// Returns the line that is likeliest to be the user's own: the outermost that leads to a location
/// and is not an `.include`. It is null without debug information.
const SourceLine* outermost_line(const Location& location);

/// Returns `ORIGIN: SEVERITY: MESSAGE` and a newline, escaped for a terminal.
std::string to_text(const Remark& remark, bool in_colour = false);
std::string to_text(std::span<const Remark> remarks, bool in_colour = false);

/// Tells whether that file descriptor is a terminal whose user wants colour.
bool shows_colour(int descriptor);

}  // namespace gfxsim::sim
