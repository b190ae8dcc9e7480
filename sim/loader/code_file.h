#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/loader/code_object.h"

namespace gfxsim::sim {

using CodeObjects = std::vector<std::shared_ptr<const CodeObject>>;

struct FileOptions {
  std::optional<TargetId> target;  // keeps only the code that suits it best
  bool one_target = false;         // makes a choice of targets an error that lists them
  bool raw = false;                // the file is bare instructions for `target`
  bool wave64 = false;             // for code that does not state its wave size
};

/// The code objects in a file of any kind: at least one. Errors name the file.
CodeObjects read_code_file(const std::filesystem::path& path, const FileOptions& options = {});

struct KernelInCode {
  std::shared_ptr<const CodeObject> code;
  const Kernel* kernel;
};

/// The kernel with that mangled, demangled or short name, or without a name the only one. Throws
/// InputError, listing the choices, unless there is exactly one.
KernelInCode choose_kernel(const CodeObjects& objects, const std::optional<std::string>& name);

}  // namespace gfxsim::sim
