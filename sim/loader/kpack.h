#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/loader/bundle.h"

/// ROCm's kpack moves the GPU code of a host binary into archives beside it. The binary keeps a
/// marker, which says where the archives are and under what name they hold its code.
namespace gfxsim::sim {

/// A translation unit's code for one target. It is decompressed only when it is read.
struct KpackEntry {
  std::string target;  // "gfx90a:xnack-"
  std::function<SharedBytes()> read;
};

/// Finds archives, and reads the table of each once. Serves one thread. Damage is an InputError.
class KpackArchives {
 public:
  /// Translation units by their number in the binary.
  using Units = std::map<uint32_t, std::vector<KpackEntry>>;

  /// The code of the binary whose marker is at the front of `marker`. Throws InputError, naming the
  /// paths that it tried, if no archive has any.
  const Units& units_of(Bytes marker, const std::filesystem::path& binary);

 private:
  using Archive = std::map<std::string, Units>;  // by the name of the binary

  std::map<std::filesystem::path, Archive> archives_;
  std::map<std::pair<std::filesystem::path, std::string>, Units> binaries_;
};

/// Visits the code of a host binary as `for_each_bundle` does, or gives false if it has no marker.
bool for_each_kpack_bundle(const SharedBytes& file, const std::filesystem::path& path,
                           const BundleVisitor& visit);

}  // namespace gfxsim::sim
