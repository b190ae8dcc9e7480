#pragma once

#include <cstdint>
#include <vector>

#include "sim/jit/workspace.h"

namespace gfxsim::sim::jit {

/// How to put back the rows that a segment had changed when a range check failed.
struct Undo {
  std::vector<Slot> rows;
  int32_t copies = 0;  // in the workspace, one after another
  int32_t exec = 0;    // likewise

  void apply(const Workspace& workspace, Wave& wave) const;
};

}  // namespace gfxsim::sim::jit
