#pragma once

#include <memory>

#include "sim/plugin/dispatch.h"
#include "sim/plugin/result.h"
#include "sim/runtime/options.h"
#include "sim/state/memory.h"

namespace gfxsim::sim {

struct Plugins;

/// Runs dispatches, one at a time. What it has lowered and compiled for a kernel it keeps for that
/// kernel's next launch.
class Dispatcher {
 public:
  explicit Dispatcher(const Memory& memory);
  ~Dispatcher();

  /// Runs every workgroup, and fills all of the result but `seconds`.
  LaunchResult run(const Dispatch& dispatch, const RunOptions& options);

  /// For when code has changed or gone.
  void forget_code();

 private:
  struct State;

  LaunchResult run(const Dispatch& dispatch, const RunOptions& options, const Plugins& plugins);

  const Memory& memory_;
  std::unique_ptr<State> state_;
};

inline LaunchResult run_dispatch(const Dispatch& dispatch, const Memory& memory,
                                 const RunOptions& options) {
  return Dispatcher(memory).run(dispatch, options);
}

}  // namespace gfxsim::sim
