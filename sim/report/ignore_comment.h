#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gfxsim::sim {

/// Returns the names in comments of the form `gfxsim: ignore NAME[, NAME]...` that apply to a line:
/// one at its end, and those on the lines right above it that hold nothing but comments. Any words
/// after the names are the author's reason. `text_of` gives a line of the file by its number.
std::vector<std::string> rules_ignored_at(unsigned line,
                                          const std::function<std::string(unsigned)>& text_of);

}  // namespace gfxsim::sim
