#pragma once

#include "sim/lowering/builder.h"
#include "sim/state/workgroup.h"

namespace gfxsim::sim {

/// Whether a wave may be using this memory instruction to wait for another.
bool may_be_polling(const Builder& b);

// A wave that may be waiting for another uses its time slice up faster, so that the other gets to
// run soon. These are hints: a wave that spins in some other way still yields in the end.
inline void note_poll(Builder& b) { b.add(ir::Yield{Wave::kSlice / 64}); }
inline void note_sleep(Builder& b) { b.add(ir::Yield{Wave::kSlice}); }

inline void wake_host(Builder& b) {
  b.call({}, [](Wave& wave) {
    if (const auto& interrupt = *wave.group->interrupt) interrupt();
  });
}

/// Until a Sync sets the scalar `is_over`, the wave issues the instruction again.
inline void repeat_until(Builder& b, Slot is_over) {
  b.jump_if(true, is_over, is_over, b.address());
}

}  // namespace gfxsim::sim
