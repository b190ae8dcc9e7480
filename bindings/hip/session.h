#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/report/diagnostic.h"
#include "sim/runtime/options.h"
#include "sim/trace/recorders.h"

/// How `gfxsim exec` and the runtimes in its program's processes talk: through a ledger in shared
/// memory, and through a directory if there is a trace or a profile to keep.
namespace gfxsim::hip {

class Ledger;

struct Settings {
  std::optional<sim::TargetId> target;
  sim::RunOptions run;
  sim::RecordingOptions recording;
};

/// What all the processes did.
struct Outcome {
  uint64_t launches = 0;
  uint64_t wave_instructions = 0;
  std::string target;
  std::vector<std::string> faults, errors, findings, warnings;  // a line for each
  std::string report;
};

/// The side of `gfxsim exec`. It owns the ledger and the directory.
class Session {
 public:
  explicit Session(const Settings& settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// The value of `kSessionVariable`.
  std::string name() const { return std::to_string(segment_); }

  /// How many times the ledger is mapped, by `exec` and by the processes that have loaded HIP.
  uint64_t users() const;
  bool has_served_hip() const;

  void add_error(const std::string& message);
  Outcome outcome(int exit_status) const;

  /// Stages what the processes have recorded.
  void collect(const sim::RecordingOptions& options, sim::OutputFiles& files) const;

 private:
  int segment_;
  std::shared_ptr<Ledger> ledger_;
  std::filesystem::path directory_;
};

}  // namespace gfxsim::hip
