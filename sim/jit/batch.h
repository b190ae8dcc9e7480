#pragma once

#include <atomic>
#include <chrono>
#include <deque>
#include <optional>
#include <vector>

#include "sim/interp/block.h"
#include "sim/jit/code_pages.h"
#include "sim/jit/fallback.h"
#include "sim/jit/jit.h"
#include "sim/jit/undo.h"

namespace gfxsim::sim::jit {

struct Batch;

/// A range check that compiled code leaves to the interpreter when it fails.
struct RangeCheck {
  const Batch* batch;
  const MicroOp* resume;  // the first of its segment
  Undo undo;
  std::vector<const ir::Access*> accesses;
  bool is_in_lds = false;
  std::atomic<uint32_t> failures = 0;
  std::atomic<uint64_t> launch = 0;  // in which those were
  std::atomic<std::chrono::steady_clock::time_point> counted_since{};
};

/// How a wave left compiled code. With neither an exit nor a check, a handler has thrown.
struct Departure {
  const Block* block;
  const Exit* exit = nullptr;
  RangeCheck* failed = nullptr;
};

/// Blocks that were compiled together, and so jump straight to each other.
struct Batch {
  std::vector<const Block*> blocks;
  std::vector<const void*> compiled;  // of each
  Enter* enter = nullptr;
  std::deque<Departure> departures;
  std::deque<RangeCheck> checks;
  std::deque<Fallback> fallbacks;
  std::optional<CodePages> pages;
};

}  // namespace gfxsim::sim::jit
