#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace gfxsim::isa {

/// Whether two names differ at most in case.
inline bool same_name(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// `name` without `prefix`, if it starts with that in either case.
inline std::string_view without_prefix(std::string_view name, std::string_view prefix) {
  return same_name(name.substr(0, prefix.size()), prefix) ? name.substr(prefix.size()) : name;
}

}  // namespace gfxsim::isa
