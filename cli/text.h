#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/support/text.h"

namespace gfxsim::cli {

using sim::counted;
using sim::parse_unsigned;
using sim::printable;
using sim::split;

/// Quotes text so that a shell reads it as one word.
std::string shell_quoted(std::string_view word);

/// Writes to standard output. Throws InputError if that fails.
void print_result(std::string_view text);

/// Throws InputError if any write to standard output has failed, whoever made it.
void require_results_written();

}  // namespace gfxsim::cli
