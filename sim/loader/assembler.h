#pragma once

#include <filesystem>
#include <string_view>

#include "sim/loader/code_object.h"
#include "sim/loader/file_options.h"

namespace gfxsim::sim {

/// Assembles `text` with the llvm-mc on PATH. What the source says of its target and wave size
/// comes before the options. Without a kernel descriptor, the code is a bare kernel.
CodeObject read_assembly(std::string_view text, const std::filesystem::path& path,
                         const FileOptions& options);

}  // namespace gfxsim::sim
