#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/state/wave.h"

namespace gfxsim::sim {

/// Keeps the waves of a workgroup roughly in step, as a GPU does by issuing from each in turn.
///
/// Time is the count of instructions since a wave last left a barrier. Each wave has a deadline, at
/// which it waits for the rest, and the deadlines all move on together once every wave has reached
/// its own. Only memory can show that a wave is early, so it waits only in front of a block that
/// accesses memory which the waves share.
class Pace {
 public:
  explicit Pace(size_t waves) : clocks_(waves), stride_(waves > 1 ? kStride : kNever) {}

  /// The wave has started, or a barrier has let it go.
  void restart(const Wave& wave) {
    Clock& clock = clocks_[wave.index];
    clock.start = now(wave);
    clock.deadline = clock.start + stride_;
  }

  /// As a count of the instructions that the wave has issued.
  int64_t deadline(const Wave& wave) const { return clocks_[wave.index].deadline; }

  /// The wave has been given a new time slice.
  void note_slice(const Wave& wave) { clocks_[wave.index].slice_end = now(wave) + wave.slice; }

  /// The wave may have given up some of its slice. A sleep takes a whole one, and lets time pass.
  void note_yields(const Wave& wave) {
    Clock& clock = clocks_[wave.index];
    if (clock.slice_end - (now(wave) + wave.slice) >= Wave::kSlice) clock.deadline -= kSleep;
    note_slice(wave);
  }

  /// Moves the deadlines on, unless a wave that could run has yet to reach its own. True if any
  /// has moved.
  bool advance(std::span<const Wave> waves);

 private:
  static constexpr int64_t kStride = 64;
  static constexpr int64_t kSleep = 2048;
  static constexpr int64_t kNever = INT64_MAX / 2;

  /// This long after its last barrier a wave runs freely. On hardware it has drifted by then too,
  /// and a kernel that never ends must reach the instruction limit without every wave having to.
  static constexpr int64_t kLongestInStep = Wave::kSlice;

  /// Counts of the instructions that a wave has issued.
  struct alignas(32) Clock {
    int64_t start;
    int64_t deadline;
    int64_t slice_end;

    bool is_free() const { return deadline > kNever / 2; }
  };

  static int64_t now(const Wave& wave) { return static_cast<int64_t>(wave.issued.instructions); }

  std::vector<Clock> clocks_;  // by wave
  int64_t stride_;
};

}  // namespace gfxsim::sim
