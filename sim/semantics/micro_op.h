#pragma once

#include <array>
#include <cstddef>

#include "sim/state/frame.h"

namespace gfxsim::sim {

struct Exit;
struct MicroOp;
struct Wave;

/// Runs a micro-op and, by a tail call, the rest of its block. Returns where the wave left it.
using Handler = const Exit*(Wave& wave, const MicroOp* op);

/// An operation of the IR, as the interpreter runs it. Only its handler knows what `detail` is.
struct MicroOp {
  static constexpr size_t kMaxSlots = 12;

  Handler* handler;
  std::array<Slot, kMaxSlots> slots;  // one for each word: those that it reads, then its results
  const void* detail;                 // whatever else the handler needs
};

/// Ends a run of micro-ops that has no exit.
inline constexpr MicroOp kReturn{[](Wave&, const MicroOp*) -> const Exit* { return nullptr; }};

[[gnu::always_inline]] inline const Exit* run_next(Wave& wave, const MicroOp* op) {
  return op[1].handler(wave, op + 1);
}

}  // namespace gfxsim::sim
