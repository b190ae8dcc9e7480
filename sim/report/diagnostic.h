#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/loader/code_object.h"
#include "sim/loader/line_table.h"
#include "sim/plugin/result.h"

/// Findings and faults in a programmer's terms. They are plain values that outlive their code.
namespace gfxsim::sim {

std::string_view name_of(FaultKind kind);
std::string_view name_of(Expansion::Kind kind);

/// Returns text such as "in atomicAdd, inlined", to which the caller adds the place.
std::string describe(const Expansion& expansion);

/// Returns text such as "workgroup (3, 0, 0), wave 1, lane 17".
std::string describe_wave(const Place& place);

/// Returns text such as "4 needed, 1 present", or nothing if the finding is not about wait states.
std::string describe_waits(const Finding& finding);

/// The code that offsets count from.
struct Origin {
  std::string input;  // the file, as its user names it
  std::string target;
  std::string kernel;  // its symbol, or that of a function which was checked by itself
};

struct Location {
  uint64_t address = 0;               // as a disassembly shows it
  std::optional<std::string> callee;  // the function, unless it is the kernel or has no name
  std::optional<SourceLine> source;
  std::vector<Expansion> expansions;  // They lead to `source`, the innermost first.
  // A baseline may hold this line, from llvm-mc, instead.
  std::optional<SourceLine> assembler_line;
};

struct Diagnostic {
  Origin origin;
  Finding finding;
  Location consumer;
  std::optional<Location> producer;
  std::string context;                     // a hash of the code around the consumer
  std::vector<std::string> other_kernels;  // They reach the same finding.
};

/// Code that was not judged.
struct Omission {
  Origin origin;
  std::optional<int64_t> offset;  // A whole code object that was left out has none.
  Location location;
  std::string instruction;
  std::string reason;
  bool is_error = false;  // Nothing else judged that code, so the check cannot pass.
};

/// What the checks made of some files, or of a launch.
struct Report {
  std::vector<Diagnostic> diagnostics;
  std::vector<Omission> omissions;
  uint64_t hidden = 0;  // A baseline took out this many findings.

  uint64_t kernels = 0;    // These were checked without running.
  uint64_t functions = 0;  // No kernel calls these, so they were checked by themselves.
  uint64_t instructions = 0;

  struct Run {
    Origin origin;
    LaunchResult result;  // Its findings have moved to `diagnostics`.
    Location fault_location;
  };
  std::optional<Run> run;

  bool faulted() const { return run && run->result.fault; }
  bool left_code_unchecked() const { return std::ranges::any_of(omissions, &Omission::is_error); }
};

/// Turns offsets from the entries of a code object's kernels into locations. Serves one thread.
class Locator {
 public:
  Locator(std::string input, const CodeObject& code) : input_(std::move(input)), code_(code) {}

  Origin origin(const Kernel& kernel) const;

  /// The first call reads the debug information.
  Location locate(const Kernel& kernel, int64_t offset);

  Diagnostic diagnose(const Kernel& kernel, Finding finding);

  Report report_launch(const Kernel& kernel, LaunchResult result);

 private:
  std::string input_;
  const CodeObject& code_;
  std::optional<LineTable> lines_;
};

}  // namespace gfxsim::sim
