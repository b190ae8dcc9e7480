#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tests/sim/execution/test_wave.h"

/// Reads the files that cases/README.md describes.
namespace gfxsim::test {

struct Assignment {
  std::string name;
  std::string values;
};

struct Trial {
  unsigned line;
  std::vector<Assignment> before;
  std::vector<Assignment> after;
};

struct Case {
  unsigned line;
  std::vector<std::string> filters;
  std::string program;
  std::vector<Trial> trials;

  bool is_for(const Gpu& gpu) const;
};

std::vector<std::filesystem::path> case_files();
std::vector<Case> read_cases(const std::filesystem::path& file);

/// The patterns of its `#!covers` lines.
std::vector<std::string> read_covered(const std::filesystem::path& file);

/// Sets what `assignment` names. Vector registers change only in the `lanes`.
void assign(WaveState& state, const Assignment& assignment, uint64_t lanes);

/// The first few words that differ, by name. Empty if the states are the same.
std::string differences(const WaveState& actual, const WaveState& expected);

}  // namespace gfxsim::test
