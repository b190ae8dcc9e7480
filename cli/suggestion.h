#pragma once

#include <map>
#include <string>

#include "cli/file_request.h"

namespace gfxsim::cli {

/// Writes `gfxsim run` command lines for the kernels of one file, for a user to start from.
class Suggester {
 public:
  Suggester(const FileRequest& file, const sim::CodeObjects& objects);

  std::string command_for(const sim::CodeObject& code, const sim::Kernel& kernel) const;

 private:
  std::string start_;
  bool needs_target_ = false;
  std::map<std::string, size_t> kernel_counts_;  // by target
};

}  // namespace gfxsim::cli
