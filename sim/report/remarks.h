#pragma once

#include <cstdint>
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

/// Returns a warning, and a note for the other instruction if there is one. `executed` adds the
/// wave.
std::vector<Remark> remarks_on(const Diagnostic& diagnostic, bool executed);

Remark remark_on(const Omission& omission);

/// The run must have faulted.
Remark remark_on_fault(const Report::Run& run);

/// Returns `ORIGIN: SEVERITY: MESSAGE` and a newline, escaped for a terminal.
std::string to_text(const Remark& remark, bool in_colour = false);

/// Tells whether that file descriptor is a terminal whose user wants colour.
bool shows_colour(int descriptor);

}  // namespace gfxsim::sim
