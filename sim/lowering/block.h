#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/semantics/body.h"
#include "sim/semantics/micro_op.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// A way out of a block.
struct Exit {
  enum class Kind : uint8_t {
    jump,      // to `target`
    computed,  // to the wave's `pc`, perhaps with another MODE
    barrier,   // to `target`, once the barrier completes
    end,
  };

  Kind kind;
  uint64_t target;
  IssueCounts issued;  // from the start of the block, so counting is free
  mutable std::atomic<const Block*> next{nullptr};  // where it led last
};

/// A straight run of instructions, lowered for one value of MODE. It is entered only at the top,
/// and each conditional branch is an exit.
struct Block {
  /// One instruction.
  struct Step {
    uint64_t address;
    uint32_t first_op;
    IssueCounts before;
  };

  Handler* entry = nullptr;  // takes `ops`: the first one's handler, or compiled code
  std::vector<MicroOp> ops;
  uint64_t address = 0;
  Mode mode;
  uint32_t instruction_count = 0;
  std::vector<Step> steps;
  std::vector<const Body*> bodies;  // of each micro-op, or null
  std::vector<std::shared_ptr<const void>> details;

  const Step& step_of(const MicroOp* op) const {
    return *std::prev(std::ranges::upper_bound(steps, op - ops.data(), {}, &Step::first_op));
  }
};

}  // namespace gfxsim::sim
