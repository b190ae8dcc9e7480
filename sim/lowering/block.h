#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <string_view>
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
    arrival,   // the same, after signalling the workgroup's barrier
    end,
  };

  /// Of the two words in its micro-op's first slots, taken together.
  enum class Condition : uint8_t { always, zero, not_zero };

  Kind kind;
  Condition condition;
  uint64_t target;
  Mode mode;           // at `target`
  IssueCounts issued;  // from the start of the block, so counting is free
  mutable std::atomic<const Block*> next{nullptr};  // where it led last

  /// Of a wave that has taken it.
  Wave::State state() const {
    if (kind == Kind::barrier) return Wave::State::at_barrier;
    if (kind == Kind::arrival) return Wave::State::arriving;
    return kind == Kind::end ? Wave::State::ended : Wave::State::ready;
  }
};

/// A straight run of instructions up to a branch, lowered for one value of MODE.
struct Block {
  /// One instruction.
  struct Step {
    uint64_t address;
    uint32_t first_op;
    IssueCounts before;
  };

  mutable std::atomic<const void*> compiled{nullptr};
  std::vector<MicroOp> ops;
  uint64_t address = 0;
  Mode mode;
  uint32_t instruction_count = 0;
  bool is_transient = false;  // it lasts only while a wave holds it; see Program
  std::vector<Step> steps;
  std::vector<const Body*> bodies;  // of each micro-op, or null
  std::vector<std::shared_ptr<const void>> details;
  std::list<Exit> exits;
  std::vector<std::string_view> approximate;  // the names of those of its operations that are
  mutable std::atomic<bool> reached = false;  // by a wave
  mutable std::atomic<uint32_t> runs = 0;     // about how often it was interpreted

  /// Null unless the micro-op is a way out.
  const Exit* exit_of(const MicroOp& op) const {
    const auto is_its = [&](const Exit& exit) { return &exit == op.detail; };
    const auto found = std::ranges::find_if(exits, is_its);
    return found == exits.end() ? nullptr : &*found;
  }

  const Step& step_of(const MicroOp* op) const {
    return *std::prev(std::ranges::upper_bound(steps, op - ops.data(), {}, &Step::first_op));
  }
};

}  // namespace gfxsim::sim
