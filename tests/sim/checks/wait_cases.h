#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sim/checks/registry.h"
#include "sim/plugin/finding.h"
#include "tests/support/toolchain.h"

/// Cases of a missing wait, read from a text file. Each starts with
///
///     RULE TARGET[/64]... [static] [caution]: what it shows
///
/// and goes on with indented assembly. Lines that start with `+` are missing waits. Without them
/// there is one finding of RULE at the next instruction, with them as its fix and the line that
/// starts with `>` as its producer; with them there is none. So a case without any shows legal
/// code. With `caution`, the finding has that level. Each is checked, and also run unless it is
/// `static`. It runs with no lane active. `N * LINE` repeats a line.
namespace gfxsim::test {

struct WaitCase {
  explicit WaitCase(const std::string& heading);

  void add(char mark, const std::string& line);

  std::string title;
  std::string rule;
  std::vector<Gpu> gpus;
  bool runs = true;
  sim::Level level = sim::Level::finding;
  std::string broken = "s_mov_b64 exec, 0\n";
  std::string mended = broken;
  std::string fix;
  size_t instructions = 1;  // in `broken`
  size_t producer = 0;      // among them
  size_t consumer = 0;
};

std::vector<WaitCase> read_wait_cases(const std::filesystem::path& path);

/// On each of its targets, on every path and on the executed one.
void expect_verdicts(const WaitCase& test, sim::CheckSet checks);

/// Whether some case fails the rule, and then passes it.
bool breaks_and_mends(const std::vector<WaitCase>& cases, std::string_view rule);

}  // namespace gfxsim::test
