#pragma once

#include <filesystem>
#include <vector>

#include "sim/report/identity.h"

namespace gfxsim::sim {

/// The findings of an earlier report.
class Baseline {
 public:
  /// Throws InputError if the file is not a report. The caller adds the file's name to the message.
  explicit Baseline(const std::filesystem::path& path);

  /// Takes those findings out of a report. Each hides at most one, so a new twin still shows.
  void hide_from(Report& report) const;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::vector<Identity> known_;
};

}  // namespace gfxsim::sim
