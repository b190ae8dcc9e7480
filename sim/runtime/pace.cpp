#include "sim/runtime/pace.h"

#include <algorithm>

namespace gfxsim::sim {

bool Pace::advance(std::span<const Wave> waves) {
  const auto is_paced = [this](const Wave& wave) {
    return wave.state == Wave::State::ready && !clocks_[wave.index].is_free();
  };
  int64_t least_lead = kNever;
  for (const Wave& wave : waves) {
    if (is_paced(wave)) least_lead = std::min(least_lead, now(wave) - deadline(wave));
  }
  if (least_lead < 0 || least_lead == kNever) return false;

  for (const Wave& wave : waves) {
    if (!is_paced(wave)) continue;
    Clock& clock = clocks_[wave.index];
    clock.deadline += least_lead + kStride;
    if (clock.deadline - clock.start > kLongestInStep) clock.deadline = kNever;
  }
  return true;
}

}  // namespace gfxsim::sim
