#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace gfxsim {

/// The user asked for something impossible or handed over a bad file. The message names the cause.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace gfxsim
