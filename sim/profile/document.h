#pragma once

#include <filesystem>
#include <string>

#include "sim/profile/profile.h"

namespace gfxsim::sim::profile {

inline constexpr int kProfileVersion = 1;

/// Returns the file that docs/profile.md describes: a page if `path` ends in .html or .htm, or else
/// JSON.
std::string document_for(const std::filesystem::path& path, const Profile& profile);

}  // namespace gfxsim::sim::profile
