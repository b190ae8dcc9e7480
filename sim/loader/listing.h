#pragma once

#include <filesystem>

#include "sim/loader/code_object.h"
#include "sim/loader/file_options.h"
#include "sim/loader/listing_text.h"

namespace gfxsim::sim {

/// The code of the listing in the file at `path`, whose lines are its source lines. Each function
/// that can end a wave is a bare kernel. An instruction keeps its listed address, unless lines were
/// added or deleted before it, and then each branch is aimed again at the line that it meant.
CodeObject read_listing(Listing listing, const std::filesystem::path& path,
                        const FileOptions& options);

}  // namespace gfxsim::sim
