#pragma once

#include <string>

#include "sim/loader/line_table.h"

namespace gfxsim::sim {

/// Reads one line of a source file, for quoting. The result is empty if the line cannot be read, or
/// is too long to show.
std::string source_text(const SourceLine& source);

}  // namespace gfxsim::sim
