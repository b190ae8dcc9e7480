#pragma once

#include <filesystem>
#include <optional>

#include "sim/report/baseline.h"
#include "sim/support/output_files.h"

namespace gfxsim::cli {

/// The options that `run` and `check` share for what they find.
struct ReportFiles {
  std::optional<std::filesystem::path> json;
  std::optional<std::filesystem::path> sarif;
  std::optional<sim::Baseline> baseline;

  void plan(sim::OutputFiles& files) const;
  void write(const sim::Report& report, sim::OutputFiles& files) const;
};

}  // namespace gfxsim::cli
