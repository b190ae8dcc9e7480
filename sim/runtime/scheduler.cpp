// Hands workgroups to threads, in order. One that outlasts its turn is parked, since it may be
// spinning on one that has not started.

#include "sim/runtime/scheduler.h"

#include <algorithm>
#include <mutex>

#include "sim/lowering/lower.h"
#include "sim/state/host_float.h"

namespace gfxsim::sim {
namespace {

constexpr uint64_t kMostNeighbours = 32;

/// For all parked workgroups. Like the hardware's occupancy, it bounds how many can wait on each
/// other. Shadows have their own share, so that turning a check on seldom changes that number.
constexpr MemoryUse kParking{.state = 28 << 20, .shadows = 112 << 20};

std::vector<Finding> with_texts(std::vector<Finding> findings, const LoweringContext& context) {
  const auto text_at = [&](const Place& place) {
    return describe_instruction(context, context.entry + place.offset);
  };
  for (Finding& finding : findings) {
    finding.instruction = text_at(finding.place);
    if (auto& producer = finding.producer) producer->instruction = text_at(producer->place);
  }
  return findings;
}

class Scheduler {
 public:
  Scheduler(LaunchState& launch, std::deque<ResidentGroup>& residents, const RunOptions& options)
      : launch_(launch),
        finished_(options.finished_workgroups),
        cancel_(options.cancel),
        most_neighbours_(std::clamp<uint64_t>(
            kParking.state / ResidentGroup::footprint(launch).state, 1, kMostNeighbours)),
        end_(launch.initial.workgroup_count()),
        residents_(residents) {
    for (ResidentGroup& group : residents) {
      group.begin_launch();
      vacant_.push_back(&group);
    }
  }

  /// One thread's part. Returns when nothing is left that another thread does not have.
  void work() {
    try {
      take_turns();
    } catch (...) {
      // The other threads may be waiting for this one's workgroup.
      const std::scoped_lock lock(mutex_);
      end_ = 0;
      throw;
    }
  }

  LaunchResult result() const {
    Tally total;
    for (const ResidentGroup& group : residents_) total.add(group.tally());
    return {.wave_instructions = total.issued.instructions,
            .nop_wait_states = total.issued.nop_wait_states,
            .issue_cycles = total.issued.cycles,
            .approximate = launch_.program.approximate(),
            .findings = with_texts(total.findings(), launch_.program.context()),
            .fault = fault_,
            .cancelled = cancelled_};
  }

 private:
  struct Turn {
    ResidentGroup* group = nullptr;
    unsigned share = 1;
    bool is_oldest = false;
  };

  /// Ordinals that one thread has taken and not yet started.
  struct Claim {
    uint64_t next = 0;
    uint64_t end = 0;

    bool empty() const { return next == end; }
  };

  void take_turns() {
    const DefaultHostFloat host_float;
    Claim own;
    for (Turn turn = next_turn(own, nullptr); turn.group != nullptr;) {
      ResidentGroup& group = *turn.group;
      if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) [[unlikely]] {
        cancelled_ = true;
        return;
      }
      if (group.state().ordinal >= end_) {
        turn = next_turn(own, &group);
      } else if (group.take_turn(turn.share)) {
        finish(group);
        turn = next_turn(own, &group);
      } else {
        turn = park(own, turn);
      }
    }
  }

  /// Takes `count` more if the thread has none left.
  std::optional<uint64_t> claim(Claim& own, uint64_t count = 1) {
    if (own.empty()) {
      own.next = next_.fetch_add(count, std::memory_order_relaxed);
      own.end = own.next + count;
    }
    if (own.next < end_.load(std::memory_order_relaxed)) return own.next++;
    own = {};
    return std::nullopt;
  }

  /// Neighbours on one thread keep their memory in its cache, unless they wait for each other.
  uint64_t neighbours_after(const Workgroup& last) const {
    const uint64_t left = launch_.initial.workgroup_count() - last.ordinal;
    return last.polled ? 1 : std::clamp<uint64_t>(left / 1024, 1, most_neighbours_);
  }

  /// `vacant` is the room that this thread's last workgroup has left, if any.
  Turn next_turn(Claim& own, ResidentGroup* vacant) {
    if (vacant != nullptr && !any_parked_.load(std::memory_order_relaxed)) {
      if (const auto ordinal = claim(own, neighbours_after(vacant->state()))) {
        vacant->start(*ordinal);
        return {vacant};
      }
    }
    const std::scoped_lock lock(mutex_);
    if (vacant != nullptr) vacant_.push_back(vacant);
    if (parked_.empty() || !own.empty()) {
      if (const Turn newcomer = admit(own); newcomer.group != nullptr) return newcomer;
    }
    return parked_.empty() ? Turn{} : resume();
  }

  Turn park(Claim& own, const Turn& turn) {
    const std::scoped_lock lock(mutex_);
    parked_.push_back(turn.group);
    const MemoryUse use = turn.group->footprint();
    parked_use_ = {parked_use_.state + use.state, parked_use_.shadows + use.shadows};
    any_parked_ = true;
    // A workgroup that is merely long brings in one more for each round, not for each turn.
    const bool wants_company = turn.group->state().polled || turn.is_oldest;
    if (!own.empty() || (wants_company && has_room_for(use))) {
      if (const Turn newcomer = admit(own); newcomer.group != nullptr) return newcomer;
    }
    return resume();
  }

  /// A cluster and a cooperative launch are promised that all their workgroups run together.
  bool has_room_for(MemoryUse another) const {
    return launch_.dispatch.cooperative || parked_.size() <= launch_.initial.cluster_size() ||
           (parked_use_.state + another.state <= kParking.state &&
            parked_use_.shadows + another.shadows <= kParking.shadows);
  }

  Turn admit(Claim& own) {
    const std::optional<uint64_t> ordinal = claim(own);
    if (!ordinal) return {};
    if (vacant_.empty()) vacant_.push_back(&residents_.emplace_back(launch_));
    ResidentGroup* group = vacant_.back();
    vacant_.pop_back();
    group->start(*ordinal);
    return {group};
  }

  /// The oldest gets as much time as the rest together, as its first wave does within it.
  Turn resume() {
    ResidentGroup* group = parked_.front();
    parked_.pop_front();
    const MemoryUse use = group->footprint();
    parked_use_ = {parked_use_.state - use.state, parked_use_.shadows - use.shadows};
    any_parked_ = !parked_.empty();
    const bool is_oldest = std::ranges::all_of(parked_, [&](const ResidentGroup* other) {
      return other->state().ordinal > group->state().ordinal;
    });
    return {group, is_oldest ? static_cast<unsigned>(parked_.size()) + 1 : 1, is_oldest};
  }

  /// After a fault, earlier workgroups go on, so that the lowest fault is reported whatever the
  /// threads did. A wave that only waits in vain for a faulted one is not the cause.
  void finish(const ResidentGroup& group) {
    if (finished_ != nullptr) finished_->fetch_add(1, std::memory_order_relaxed);
    if (!group.fault()) return;
    const std::scoped_lock lock(mutex_);
    const uint64_t ordinal = group.state().ordinal;
    const std::pair rank{group.fault()->kind == FaultKind::instruction_limit, ordinal};
    end_ = std::min(end_.load(), ordinal);
    if (fault_ && fault_rank_ < rank) return;
    fault_ = group.fault();
    fault_rank_ = rank;
  }

  LaunchState& launch_;
  std::atomic<uint64_t>* finished_;
  const std::atomic<bool>* cancel_;
  std::atomic<bool> cancelled_ = false;
  uint64_t most_neighbours_;   // all of which may have to be parked
  std::atomic<uint64_t> end_;  // no workgroup from here on need run
  std::atomic<bool> any_parked_ = false;
  alignas(64) std::atomic<uint64_t> next_ = 0;

  alignas(64) std::mutex mutex_;  // for all below
  std::deque<ResidentGroup>& residents_;
  std::deque<ResidentGroup*> parked_;
  MemoryUse parked_use_;
  std::vector<ResidentGroup*> vacant_;
  std::optional<Fault> fault_;
  std::pair<bool, uint64_t> fault_rank_;
};

}  // namespace

LaunchResult run_workgroups(LaunchState& launch, std::deque<ResidentGroup>& residents,
                            const RunOptions& options, const OnThreads& on_threads) {
  Scheduler scheduler(launch, residents, options);
  on_threads([&] { scheduler.work(); });
  return scheduler.result();
}

}  // namespace gfxsim::sim
