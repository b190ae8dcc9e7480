#pragma once

#include <optional>

#include "sim/jit/jit.h"
#include "sim/plugin/dispatch.h"
#include "sim/runtime/options.h"
#include "sim/runtime/plugins.h"
#include "sim/runtime/program.h"

namespace gfxsim::sim {

/// A kernel as it is lowered and compiled with the probes of some plugins. Any number of launches
/// can run on it at once.
struct KernelCode {
  /// It takes from `dispatch` only the kernel and the size of LDS, which compiled code has built
  /// in.
  KernelCode(const Dispatch& dispatch, const Memory& memory, const RunOptions& options,
             const Plugins& plugins);

  Observers observers;
  Program program;
  const Block* first_block = nullptr;
  std::optional<jit::Jit> jit;
};

}  // namespace gfxsim::sim
