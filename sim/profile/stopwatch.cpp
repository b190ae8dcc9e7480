#include "sim/profile/stopwatch.h"

#include <bit>

#include "decoder/printer.h"
#include "sim/analysis/control_flow.h"
#include "sim/passes/probes.h"
#include "sim/profile/accesses.h"
#include "sim/profile/stalls.h"
#include "sim/state/align.h"

namespace gfxsim::sim::profile {
namespace {

using isa::CounterClass;
using isa::Unit;

std::string_view kind_of(const isa::Operation& operation) {
  if (operation.is(isa::OperationFlag::wait) || operation.kind == isa::OperationKind::nop)
    return "wait";
  if (is_branch_or_call(operation)) return "branch";
  if (operation.is(isa::OperationFlag::transcendental)) return "transcendental";
  switch (operation.unit) {
    case Unit::salu: return "scalar_alu";
    case Unit::smem: return "scalar_memory";
    case Unit::valu: return "vector_alu";
    case Unit::matrix: return "matrix";
    case Unit::lds: return "lds";
    case Unit::vmem: return "vector_memory";
    default: return "control";
  }
}

/// What is known of an instruction before it runs.
struct InstructionCost {
  int64_t offset;
  Counts* counts;
  CounterUse counters;
  uint64_t cycles;  // It takes this long on the issue clock.
  uint64_t slow_rate_cycles;
  Cause cause = Cause::issue;
};

InstructionCost cost_of(const Probes& probes, KernelProfile& launch) {
  const isa::Operation& operation = probes.instruction().operation();
  Row& row = launch.rows[probes.offset()];
  const uint64_t cycles = probes.step().after.cycles - probes.step().before.cycles;
  InstructionCost cost{probes.offset(), &row.counts,
                       CounterUse(Site(probes.offset(), probes.instruction())), cycles,
                       cycles * (isa::slowdown_of(probes.context().target, operation) - 1)};
  if (operation.kind == isa::OperationKind::nop) cost.cause = Cause::nop;
  if (operation.kind == isa::OperationKind::sleep) cost.cause = Cause::sleep;
  if (operation.unit == Unit::matrix) cost.cause = Cause::matrix;

  row.text = decoder::to_text(probes.instruction());
  row.kind = kind_of(operation);
  row.uses_lanes = operation.implicit_uses.contains(isa::Implicit::exec) &&
                   isa::EnumSet<Unit>{Unit::valu, Unit::lds, Unit::vmem}.contains(operation.unit);
  return cost;
}

/// Keeps one wave's time. An instruction is charged for its accesses at the wave's next
/// instruction, when all of them are known.
class WaveClock {
 public:
  WaveClock(const isa::Timing& timing, uint64_t memory_latency, Timeline* timeline)
      : timing_(&timing), memory_latency_(memory_latency), timeline_(timeline) {}

  void issue(const InstructionCost& cost, uint64_t exec) {
    close();
    open_ = &cost;
    exec_ = exec;
    ++cost.counts->executions;
    cost.counts->active_lanes += std::popcount(exec);
    if (const PendingAccess last = outstanding_.wait(cost.counters); last.done > now_) {
      last.issuer->awaited += last.done - now_;
      spend(last.done - now_, last.cause);
    }
    spend(cost.cycles, cost.cause);
    spend(cost.slow_rate_cycles, Cause::slow_rate);
  }

  void access(const AccessEvent& event, unsigned wave_size) {
    accessed_ = true;
    if (event.space == Space::lds) {
      passes_ += lds_passes(timing_->banks, event);
    } else if (event.space != Space::gds) {
      cached_.add(event, wave_size);
    }
  }

  void close() {
    if (open_ != nullptr && (accessed_ || !open_->counters.joins.empty())) finish_access();
    accessed_ = false;
    open_ = nullptr;
  }

 private:
  void finish_access() {
    const CounterClass counter_class = open_->counters.counter_class;
    const bool scalar = counter_class == CounterClass::scalar;
    const Usage passes = std::exchange(passes_, {});
    const Usage lines =
        cached_.take_lines(scalar ? isa::kScalarCacheLineBytes : timing_->cache_line_bytes);
    open_->counts->lds_passes += passes;
    open_->counts->cache_lines += lines;
    spend(divide_up(passes.excess(), timing_->clocks_per_wait_state), Cause::bank_conflict);
    spend(divide_up(lines.excess(), timing_->clocks_per_wait_state), Cause::scattered_access);

    const bool flat_in_lds = passes.actual != 0 && lines.actual == 0;
    PendingAccess access{now_ + memory_latency_, Cause::memory_wait};
    if (scalar) {
      access = {now_ + timing_->latencies.scalar, Cause::scalar_wait};
    } else if (counter_class == CounterClass::lds || counter_class == CounterClass::gds ||
               flat_in_lds) {
      access = {now_ + timing_->latencies.lds, Cause::lds_wait};
    }
    access.issuer = open_->counts;
    outstanding_.add(open_->counters, access);
  }

  void spend(uint64_t cycles, Cause cause) {
    now_ += cycles;
    (*open_->counts)[cause] += cycles;
    if (timeline_ != nullptr) timeline_->extend(cycles, open_->offset, exec_, is_stall(cause));
  }

  const isa::Timing* timing_;
  uint64_t memory_latency_;
  Timeline* timeline_;  // Only the chosen wave has one.
  uint64_t now_ = 0;
  OutstandingAccesses outstanding_;

  const InstructionCost* open_ = nullptr;
  uint64_t exec_ = 0;
  bool accessed_ = false;
  Usage passes_;
  CachedBytes cached_;
};

class GroupClocks : public Watch {
 public:
  GroupClocks(KernelProfile& launch, const isa::Timing& timing, const Workgroup& group)
      : launch_(launch), timing_(timing), group_(group) {}

  WaveClock& operator[](const Wave& wave) { return clocks_[wave.index]; }

  void start() override {
    Timeline& timeline = launch_.timeline;
    clocks_.clear();
    for (const Wave& wave : group_.waves) {
      const bool chosen = group_.id == timeline.workgroup && wave.index == timeline.wave;
      clocks_.emplace_back(timing_, launch_.memory_latency, chosen ? &timeline : nullptr);
    }
    launch_.waves += clocks_.size();
  }

  void finish() override {
    for (WaveClock& clock : clocks_) clock.close();
  }

 private:
  KernelProfile& launch_;
  const isa::Timing& timing_;
  const Workgroup& group_;
  std::vector<WaveClock> clocks_;
};

class Stopwatch : public Observer {
 public:
  Stopwatch(KernelProfile& launch, const isa::Timing& timing) : launch_(launch), timing_(timing) {}

  void subscribe(Probes& probes) override {
    probes.before([this, cost = cost_of(probes, launch_)](Wave& wave) {
      watch_of<GroupClocks>(wave)[wave].issue(cost, wave.exec());
    });
    probes.on_every_access([this](Wave& wave, const AccessEvent& event) {
      watch_of<GroupClocks>(wave)[wave].access(event, wave.lanes());
    });
  }

  std::unique_ptr<Watch> new_watch(Workgroup& group) override {
    return std::make_unique<GroupClocks>(launch_, timing_, group);
  }

 private:
  KernelProfile& launch_;
  const isa::Timing& timing_;
};

}  // namespace

std::unique_ptr<Observer> new_stopwatch(KernelProfile& launch, const isa::Timing& timing) {
  return std::make_unique<Stopwatch>(launch, timing);
}

}  // namespace gfxsim::sim::profile
