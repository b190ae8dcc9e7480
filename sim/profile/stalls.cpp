#include "sim/profile/stalls.h"

#include <algorithm>

#include "decoder/memory_class.h"

namespace gfxsim::sim::profile {
namespace {

using isa::Counter;
using isa::CounterClass;

// The model charges no time for reading an access's operands, nor for messages and barriers'
// answers.
constexpr isa::CounterSet kInstantCounters =
    isa::kExpertCounters | isa::CounterSet{Counter::expcnt, Counter::xcnt};
constexpr isa::CounterClasses kInstantClasses{CounterClass::message, CounterClass::barrier_answer};

}  // namespace

CounterUse::CounterUse(const Site& site) {
  const isa::Target& target = site.instruction.target();
  const counters::Model& model = counters::Model::of(target);
  const counters::Role& role = model.roles[site.instruction.operation().index];
  counter_class = decoder::counter_class_of(site.instruction);

  for (const isa::WaitField& field : model.waits_of(role))
    limits.push_back({field.counter, field.of(site.instruction.words().front())});
  if (role.special == counters::Role::Special::waits_until_idle) {
    for (const isa::WaitField& field : model.wait_fields) limits.push_back({field.counter, 0});
  }

  if (kInstantClasses.contains(counter_class)) return;
  for (const isa::Queue& queue : isa::queues()) {
    if (!queue.members.contains(counter_class) || kInstantCounters.contains(queue.counter) ||
        !target.is_in(queue.sets))
      continue;
    joins.push_back(&queue);
    // The instruction stalls rather than overflow the counter.
    limits.push_back({queue.counter, model.most[queue.counter] - 1U});
  }
}

PendingAccess OutstandingAccesses::wait(const CounterUse& use) {
  PendingAccess last;
  for (const auto& [counter, count] : use.limits) {
    std::vector<PendingAccess>& accesses = by_counter_[static_cast<size_t>(counter)];
    if (accesses.size() <= count) continue;
    const auto staying = accesses.end() - count;
    if (staying[-1].done > last.done) last = staying[-1];
    accesses.erase(accesses.begin(), staying);
  }
  return last;
}

void OutstandingAccesses::add(const CounterUse& use, PendingAccess access) {
  for (const isa::Queue* queue : use.joins) {
    std::vector<PendingAccess>& accesses = by_counter_[static_cast<size_t>(queue->counter)];
    access.queue = queue;
    PendingAccess queued = access;
    if (queue->order == isa::Order::in_order) {
      const auto ahead =
          std::find_if(accesses.rbegin(), accesses.rend(),
                       [&](const PendingAccess& other) { return other.queue == queue; });
      if (ahead != accesses.rend() && ahead->done > access.done) queued = *ahead;
    }
    accesses.insert(std::ranges::upper_bound(accesses, queued.done, {}, &PendingAccess::done),
                    queued);
  }
}

}  // namespace gfxsim::sim::profile
