#pragma once

#include <string_view>
#include <vector>

#include "sim/loader/bytes.h"

namespace gfxsim::sim {

/// A clang offload bundle: one translation unit, compiled for each of several targets.
struct BundleEntry {
  std::string_view id;  // "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
  SharedBytes content;
};
using Bundle = std::vector<BundleEntry>;

bool starts_with_bundle(Bytes bytes);

/// The bundles, compressed or not, that follow one another in a file or a .hip_fatbin section.
std::vector<Bundle> read_bundles(const SharedBytes& bytes);

/// Those of a host's executable, object or shared library. Throws InputError if it has none.
std::vector<Bundle> read_host_bundles(const SharedBytes& file);

}  // namespace gfxsim::sim
