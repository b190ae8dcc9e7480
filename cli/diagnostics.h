#pragma once

#include <optional>
#include <string>

#include "sim/launch/result.h"
#include "sim/loader/code_file.h"
#include "sim/loader/line_table.h"

namespace gfxsim::cli {

/// Turns offsets from a kernel's entry into a programmer's terms.
class Locator {
 public:
  explicit Locator(sim::KernelInCode kernel) : kernel_(std::move(kernel)) {}

  const sim::CodeObject& code() const { return *kernel_.code; }
  const sim::Kernel& kernel() const { return *kernel_.kernel; }
  uint64_t address(int64_t offset) const { return kernel().entry + static_cast<uint64_t>(offset); }

  /// The called function that holds the offset; nothing if it is the kernel itself, or unknown.
  std::optional<std::string> callee(int64_t offset) const;

  /// The first call reads the debug information.
  std::optional<sim::SourceLine> source_line(int64_t offset) const;

 private:
  sim::KernelInCode kernel_;
  mutable std::optional<sim::LineTable> lines_;
};

/// Logs a launch's findings as warnings and its fault as an error, as a compiler would.
void log_diagnostics(const sim::LaunchResult& result, const Locator& locator);

}  // namespace gfxsim::cli
