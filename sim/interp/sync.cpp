#include "sim/interp/sync.h"

#include <atomic>
#include <utility>

#include "sim/state/global_share.h"

namespace gfxsim::sim {
namespace {

/// Calls `use` with the barrier, of any kind, if there is one. A lone wave has only its cluster's.
void with_barrier(const ir::BarrierOperand& operand, const Wave& wave, auto use) {
  Workgroup& group = *wave.group;
  if (operand.number(wave) == ir::kClusterBarrier) {
    if (group.cluster != nullptr) group.cluster->with(use);
  } else if (operand.number(wave) == ir::kWorkgroupBarrier) {
    if (group.waves.size() > 1) use(group.barrier);
  } else if (Barrier* barrier = operand.named(wave)) {
    use(*barrier);
  }
}

void set_members(Barrier& barrier, unsigned members) {
  if (members != 0) barrier.set_members(members);
}

void signal_barrier(const ir::BarrierSync& sync, Wave& wave) {
  with_barrier(sync.barrier, wave, [&](Barrier& barrier) {
    set_members(barrier, sync.barrier.members(wave));
    if (sync.result) wave.frame[*sync.result] = barrier.signals() == 0 ? ~0U : 0;
    barrier.signal();
  });
}

bool has_cluster_met(Wave& wave) {
  if (wave.group->cluster == nullptr) return true;
  const unsigned completions =
      wave.group->cluster->with([](Barrier& barrier) { return barrier.completions(); });
  return std::exchange(wave.barriers.cluster, completions) != completions;
}

void initialize_barrier(const ir::BarrierOperand& operand, const Wave& wave) {
  Barrier* barrier = operand.named(wave);
  if (barrier == nullptr) return;
  set_members(*barrier, operand.members(wave));
  barrier->forget_signals();
}

void join_barrier(const ir::BarrierOperand& operand, Wave& wave) {
  if (operand.number(wave) == 0) wave.barriers.joined = 0;
  if (const Barrier* barrier = operand.named(wave)) {
    wave.barriers.joined = operand.number(wave);
    wave.barriers.named = barrier->completions();
  }
}

/// True if the wave was its last member.
bool leave_barrier(Wave& wave) {
  if (wave.barriers.joined == 0) return false;
  Barrier& barrier = wave.group->named_barriers[std::exchange(wave.barriers.joined, 0) - 1];
  barrier.leave();
  return barrier.members() == 0;
}

uint32_t barrier_state(const ir::BarrierOperand& operand, const Wave& wave) {
  uint32_t state = operand.allocated / 4 << 24;
  with_barrier(operand, wave, [&](Barrier& barrier) {
    state |= barrier.signals() << 16 | barrier.members() << 4 | 1;
  });
  return state;
}

/// A wave that must wait for another workgroup ends its turn, and asks again in the next.
void answer(Wave& wave, Slot result, bool may_go_on) {
  wave.frame[result] = may_go_on;
  if (may_go_on) return;
  wave.slice = INT64_MIN / 2;  // more than any turn is long
  wave.group->polled = true;
}

}  // namespace

void synchronize(const ir::BarrierSync& sync, Wave& wave) {
  using enum ir::BarrierSync::Action;
  const auto give = [&](uint32_t value) { wave.frame[*sync.result] = value; };
  switch (sync.action) {
    case signal: return signal_barrier(sync, wave);
    case await_joined: return give(wave.barriers.awaits_named = wave.barriers.joined != 0);
    case poll_cluster: return answer(wave, *sync.result, has_cluster_met(wave));
    case initialize: return initialize_barrier(sync.barrier, wave);
    case join: return join_barrier(sync.barrier, wave);
    case leave: return give(leave_barrier(wave) ? ~0U : 0);
    case query: return give(barrier_state(sync.barrier, wave));
  }
}

/// One that brings a count runs whatever EXEC is.
void synchronize(const ir::GridSync& sync, Wave& wave) {
  using enum ir::GridSync::Action;
  GlobalShare& gds = *wave.group->gds;
  if (sync.action == await_turn) return answer(wave, *sync.result, gds.order().is_turn_of(wave));

  WaveSync& resource = gds.sync((wave.frame[slot::kM0] >> 16) + sync.resource);
  const uint32_t count = sync.count ? ir::first_active_value(wave, *sync.count) : 0;
  const bool is_active = wave.exec() != 0;
  if (sync.action == reset) resource.reset(count);
  if (sync.action == release) resource.release(count);
  if (sync.action == release_one && is_active) resource.release(1);
  if (sync.action == release_all && is_active) resource.release_all();
  if (sync.action == acquire) answer(wave, *sync.result, !is_active || resource.acquire(wave));
  if (sync.action == meet) answer(wave, *sync.result, resource.meet(wave, count));
}

void synchronize(const ir::Fence& /*fence*/, Wave& /*wave*/) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

}  // namespace gfxsim::sim
