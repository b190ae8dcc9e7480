#pragma once

#include "sim/lowering/builder.h"
#include "sim/state/workgroup.h"

/// A wave that may be waiting for another uses its time slice up faster, so that the other gets to
/// run soon. These are hints: a wave that spins in some other way still yields in the end.
namespace gfxsim::sim {

inline void shorten_slice(Builder& b, int64_t instructions) {
  b.call([instructions](Wave& wave) {
    wave.slice -= instructions;
    wave.group->polled = true;
  });
}

/// Whether a memory instruction is of a kind with which waves wait.
bool may_be_polling(const Builder& b);

inline void note_poll(Builder& b) { shorten_slice(b, Wave::kSlice / 64); }
inline void note_sleep(Builder& b) { shorten_slice(b, Wave::kSlice); }

inline void wake_host(Builder& b) {
  b.call([](Wave& wave) {
    if (const auto& interrupt = *wave.group->interrupt) interrupt();
  });
}

/// Until `is_over(wave)`, the wave lets the others run and then issues the instruction again.
void repeat_until(Builder& b, auto is_over) {
  const Slot over = b.new_scalar();
  b.call([=](Wave& wave) {
    wave.frame[over] = is_over(wave);
    if (wave.frame[over] != 0) return;
    wave.slice = INT64_MIN / 2;  // more than any turn is long
    wave.group->polled = true;
  });
  b.jump_if(true, over, over, b.address());
}

}  // namespace gfxsim::sim
