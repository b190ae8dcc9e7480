#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/process.h"

/// Running programs under `gfxsim exec`.
namespace gfxsim::test {

using testing::HasSubstr;
using Words = std::vector<std::string>;

inline constexpr const char* kCases = GFXSIM_HIP_PROGRAMS "/cases";
inline constexpr const char* kHip6 = GFXSIM_HIP_PROGRAMS "/hip6";
inline constexpr const char* kModule = GFXSIM_HIP_PROGRAMS "/module.co";
inline constexpr const char* kProgramSources = GFXSIM_SOURCE_ROOT "/tests/hip/programs";

struct Ending : ProcessResult {
  nlohmann::json report;
};

inline Ending exec(const Words& options, const Words& program) {
  const std::filesystem::path report = temporary_path();
  Words command{"env", std::string("MODULE=") + kModule, GFXSIM_PROGRAM, "exec", "--report",
                report};
  command.insert(command.end(), options.begin(), options.end());
  command.emplace_back("--");
  command.insert(command.end(), program.begin(), program.end());
  Ending ending{run_process(command)};
  if (exists(report)) ending.report = nlohmann::json::parse(read_file(report));
  return ending;
}

/// Runs a shell's command line, in which $0 is the program of cases.
inline Ending exec_script(const std::string& script, const Words& options = {}) {
  return exec(options, {"sh", "-c", script, kCases});
}

/// Compiles and links C into `output`.
inline std::string compile_c(std::string_view source, const Words& flags,
                             const std::filesystem::path& output = temporary_path()) {
  create_directories(output.parent_path());
  Words command{"cc", "-w", "-fPIC", "-I", kProgramSources, "-xc", "-", "-xnone", "-o", output};
  command.insert(command.end(), flags.begin(), flags.end());
  output_of(command, source);
  return output;
}

}  // namespace gfxsim::test
