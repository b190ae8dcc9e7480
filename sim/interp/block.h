#pragma once

#include <atomic>
#include <list>
#include <vector>

#include "sim/ir/block.h"

namespace gfxsim::sim {

struct Block;

/// What a handler returns: the exit that the wave took, and where that led last.
struct Exit : ir::Exit {
  explicit Exit(const ir::Exit& exit) : ir::Exit(exit) {}

  mutable std::atomic<const Block*> next{nullptr};
};

/// A block that can run: its IR, and a micro-op for each operation.
struct Block {
  Block(ir::Block lowered, Backend backend);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() = default;

  /// Interprets it. If that throws a WaveFault, the wave's `executing` is the micro-op to blame.
  const Exit* run(Wave& wave) const { return micro_ops[0].handler(wave, micro_ops.data()); }

  /// `op` is the index of an ir::Exit.
  const Exit& exit_at(size_t op) const { return *static_cast<const Exit*>(micro_ops[op].detail); }

  const ir::Step& step_of(const MicroOp* op) const { return code.step_of(op - micro_ops.data()); }

  mutable std::atomic<const void*> compiled{nullptr};
  std::vector<MicroOp> micro_ops;
  uint32_t instruction_count;
  mutable std::atomic<uint32_t> runs = 0;  // about how often it was interpreted
  const ir::Block code;
  std::list<Exit> exits;
  mutable bool is_reached = false;  // by a wave; under its program's lock
};

}  // namespace gfxsim::sim
