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

/// Gives the instruction's scalar result, of one word or two, the time.
inline void read_clock(Builder& b) {
  const decoder::Operand result = b.instruction().result(0);
  const ir::Use to = ir::scalars(b.scalar_destination(result), result.words);
  b.call({.writes = {to}}, [clock = Clock(b), to](Wave& wave) {
    for (unsigned i = 0; i < to.count; ++i) wave.frame[to.first + i] = clock(wave) >> (32 * i);
  });
}

}  // namespace gfxsim::sim
