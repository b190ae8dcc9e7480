#pragma once

#include <csignal>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace gfxsim::cli {

/// Runs the program of `gfxsim exec`, and answers for every process that it starts.
///
/// No process can tidy up after its own SIGKILL. So the one that the user started only passes
/// signals on, to a child in another process group that does the work and outlives it.
class Supervisor {
 public:
  /// Forks. The first process waits here until the supervisor has ended, and gets its status as
  /// from `waitpid`. The supervisor gets nothing, and goes on to `run`.
  std::optional<int> split();

  /// Gives the program's status as `waitpid` does, once the processes that it leaves behind have
  /// ended too. Those that do not end soon are waited for only while `is_needed` says so. Gives
  /// nothing if the first process was killed, and has then killed them all.
  std::optional<int> run(const std::vector<std::string>& command,
                         const std::function<bool()>& is_needed);

  /// The names of the processes that `run` left running.
  const std::vector<std::string>& survivors() const { return survivors_; }

 private:
  bool is_abandoned() const;
  std::optional<int> await_program(pid_t program);
  std::optional<int> await_others(int status, const std::function<bool()>& is_needed);

  pid_t first_ = 0;
  sigset_t awaited_{};
  sigset_t original_mask_{};
  bool was_told_to_stop_ = false;
  std::vector<std::string> survivors_;
};

}  // namespace gfxsim::cli
