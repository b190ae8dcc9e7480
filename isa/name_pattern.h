#pragma once

#include <string_view>

namespace gfxsim::isa {

/// In `pattern`, `*` stands for any letters.
constexpr bool fits(std::string_view pattern, std::string_view name) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  // Taking each piece between stars at its first place leaves the most for the rest.
  for (size_t used = star;; used += star) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return name.substr(used).ends_with(pattern);
    used = name.find(pattern.substr(0, star), used);
    if (used == std::string_view::npos) return false;
  }
}

/// There are spaces between the `patterns`.
constexpr bool fits_any(std::string_view patterns, std::string_view name) {
  for (size_t space = 0; space != std::string_view::npos; patterns.remove_prefix(space + 1)) {
    space = patterns.find(' ');
    if (fits(patterns.substr(0, space), name)) return true;
  }
  return false;
}

}  // namespace gfxsim::isa
