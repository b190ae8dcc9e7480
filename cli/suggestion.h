#pragma once

#include <string>
#include <string_view>

#include "sim/loader/code_file.h"

namespace gfxsim::cli {

/// Writes `gfxsim run` command lines for the kernels of one file, for a user to start from.
class Suggester {
 public:
  Suggester(std::string_view path, const sim::CodeObjects& objects);

  std::string command_for(const sim::CodeObject& code, const sim::Kernel& kernel) const;

 private:
  std::string start_;
  bool several_kernels_ = false;
};

}  // namespace gfxsim::cli
