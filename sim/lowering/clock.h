#pragma once

#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// Reads a wave's issue clock as one instruction sees it. Every time counter is this clock, so that
/// runs repeat exactly.
class Clock {
 public:
  explicit Clock(const Builder& b) : since_block_start_(b.step().before.cycles) {}

  uint64_t operator()(const Wave& wave) const { return wave.issued.cycles + since_block_start_; }

 private:
  uint64_t since_block_start_;
};

/// Gives the instruction's scalar result, of one word or two, the time. In a loop that only waits
/// for some time to come, the clock skips ahead, so that a long delay takes few instructions.
void read_clock(Builder& b);

}  // namespace gfxsim::sim
