#include "sim/state/global_share.h"

#include <algorithm>

#include "sim/state/workgroup.h"

namespace gfxsim::sim {

void WaveSync::reset(uint32_t count) {
  const std::scoped_lock lock(mutex_);
  count_ = count;
}

void WaveSync::release(uint32_t count) {
  const std::scoped_lock lock(mutex_);
  const uint64_t woken = std::min<uint64_t>(count, arrived_ - released_);
  released_ += woken;
  count_ += count - woken;
}

void WaveSync::release_all() {
  const std::scoped_lock lock(mutex_);
  released_ = arrived_;
}

bool WaveSync::acquire(const Wave& wave) {
  const std::scoped_lock lock(mutex_);
  take_ticket(wave);
  if (count_ != 0 && released_ < arrived_) {
    --count_;
    ++released_;
  }
  return may_leave(wave);
}

bool WaveSync::meet(const Wave& wave, uint32_t next_count) {
  const std::scoped_lock lock(mutex_);
  if (take_ticket(wave) && count_-- == 0) {
    released_ = arrived_;
    count_ = next_count;
  }
  return may_leave(wave);
}

bool WaveSync::take_ticket(const Wave& wave) {
  const bool is_new = tickets_.try_emplace(&wave, arrived_).second;
  if (is_new) ++arrived_;
  return is_new;
}

bool WaveSync::may_leave(const Wave& wave) {
  return tickets_.at(&wave) < released_ && tickets_.erase(&wave) != 0;
}

bool LaunchOrder::is_turn_of(const Wave& wave) {
  const std::scoped_lock lock(mutex_);
  return next_in_round_of(wave) == place_of(wave);
}

void LaunchOrder::end_turn(const Wave& wave) {
  const std::scoped_lock lock(mutex_);
  const auto [group, index] = place_of(wave);
  const bool is_last = index + 1 == wave.group->waves.size();
  next_in_round_of(wave) = is_last ? Place{group + 1, 0} : Place{group, index + 1};
}

LaunchOrder::Place LaunchOrder::place_of(const Wave& wave) {
  return {wave.group->ordinal, wave.index};
}

LaunchOrder::Place& LaunchOrder::next_in_round_of(const Wave& wave) {
  const auto round =
      std::ranges::partition_point(next_, [&](Place next) { return next > place_of(wave); });
  return round != next_.end() ? *round : next_.emplace_back();
}

}  // namespace gfxsim::sim
