#include "sim/checks/counters/waitcnt.h"

#include <algorithm>
#include <optional>

#include "decoder/memory_class.h"
#include "isa/hardware_registers.h"
#include "sim/checks/counters/report.h"

namespace gfxsim::sim {
namespace counters {

using isa::CounterClass;
using isa::Field;

namespace {

using Special = Role::Special;

/// Without LDS, a flat instruction is a global one.
CounterClass without_lds(CounterClass counter_class) {
  if (counter_class == CounterClass::flat_load) return CounterClass::load;
  return counter_class == CounterClass::flat_store ? CounterClass::store : counter_class;
}

bool covers(isa::Claim claim, const RegisterUse& use) {
  switch (claim) {
    case isa::Claim::data: return use.field == Field::data;
    case isa::Claim::vector_results:
    case isa::Claim::vector_sources: return use.is_vector();
    case isa::Claim::vector_sources_and_exec: return use.is_vector() || use.first == slot::kExec;
    default: return true;
  }
}

/// One instruction's part in what is pending, in the order in which the hardware takes it.
class Step {
 public:
  Step(const Model& model, Pending& pending, const Site& site, bool has_lds)
      : model_(model),
        pending_(pending),
        site_(site),
        role_(model.roles[site.instruction.operation().index]),
        class_(decoder::counter_class_of(site.instruction)) {
    if (!has_lds) class_ = without_lds(class_);
  }

  void take(std::vector<Finding>& findings) {
    if (!pending_.claims().empty()) {
      drain();
      wait();
      while (const std::optional<Violation> violation = first_violation()) {
        if (!track_of(violation->claim).rule->stalled.contains(class_)) {
          findings.push_back(describe(*violation, site_, model_));
        }
        pending_.wait(violation->needed);
      }
    }
    if (model_.queued.contains(class_) || pending_.expert_mode()) issue();
    if (role_.special == Special::sets_register) set_scheduling_mode();
    if (writes_lds()) pending_.fill_lds();
  }

 private:
  const Track& track_of(const Claim& claim) const { return model_.tracks[claim.track]; }
  const decoder::Instruction& instruction() const { return site_.instruction; }

  bool writes_lds() const {
    return (role_.special == Special::writes_lds && class_ != CounterClass::gds) ||
           (class_ == CounterClass::flat_store && model_.flat_reaches_lds);
  }

  void drain() {
    const bool jumps_drain = model_.draining.contains(CounterClass::jump);
    if (jumps_drain) pending_.arrive(static_cast<int32_t>(site_.offset));
    if (model_.draining.contains(class_)) {
      pending_.retain(
          [&](const Claim& claim) { return !track_of(claim).queue->drained_by.contains(class_); });
    } else if (jumps_drain && class_ == CounterClass::branch) {
      const auto next = static_cast<int32_t>(site_.next_offset());
      pending_.retain([&](Claim& claim) {
        if (track_of(claim).queue->drained_by.contains(CounterClass::jump)) claim.only_at = next;
        return true;
      });
    }
  }

  std::optional<Counts> limits() const {
    if (role_.special == Special::waits_until_idle) return Counts::all(0);
    Counts limits = Counts::all(Counts::kUnlimited);
    if (role_.special == Special::waits) {
      // A register that is added to the count is taken to hold 0.
      const uint32_t immediate = instruction().words().front();
      for (const isa::WaitField& field : model_.waits_of(role_)) {
        limits[field.counter] = field.of(immediate);
      }
      return limits;
    }
    if (instruction().operation().unit != isa::Unit::graphics) return std::nullopt;
    for (const isa::EmbeddedWait& wait : isa::kEmbeddedWaits) {
      if (!instruction().has(wait.field)) continue;
      const unsigned count = instruction().field(wait.field);
      const unsigned all_ones = (1U << instruction().layout().fields[wait.field].width) - 1;
      if (count != all_ones) limits[wait.counter] = count;
    }
    return limits;
  }

  void wait() {
    const std::optional<Counts> counts = limits();
    if (!counts) return;
    const auto has_landed = [&](const Claim& claim) {
      return claim.oldest > (*counts)[claim.counter];
    };
    if (std::ranges::any_of(pending_.claims(), has_landed)) pending_.fill_lds();
    pending_.wait(*counts);
  }

  bool keeps_to_other_half(const Claim& claim, const RegisterUse& use) const {
    using isa::RegisterPart;
    return model_.separate_halves && instruction().operation().unit != isa::Unit::valu &&
           claim.part != RegisterPart::whole && use.part != RegisterPart::whole &&
           claim.part != use.part;
  }

  bool breaks(const Claim& claim) const {
    const Track& track = track_of(claim);
    if (track.rule->exempt.contains(class_)) return false;
    const isa::Claim kind = track.rule->claim;
    if (kind == isa::Claim::vccz) return role_.special == Special::tests_vccz;
    if (kind == isa::Claim::lds) {
      return role_.special == Special::reads_lds && class_ != CounterClass::gds;
    }
    const auto reads = [&](const RegisterUse& use) {
      return claim.overlaps(use) && !keeps_to_other_half(claim, use);
    };
    const auto overwrites = [&](const RegisterUse& use) {
      return claim.overlaps(use) && !track.write_after.contains(class_) &&
             (class_ != track.producer || !keeps_to_other_half(claim, use));
    };
    return (isa::forbids_reads(kind) && std::ranges::any_of(site_.footprint.reads(), reads)) ||
           std::ranges::any_of(site_.footprint.writes(), overwrites);
  }

  /// Whether the instruction has anything to do with the claim. Most have not.
  bool concerns(const Claim& claim) const {
    if (claim.count == 0) return role_.special != Special::none;
    const auto overlaps = [&](const RegisterUse& use) { return claim.overlaps(use); };
    return std::ranges::any_of(site_.footprint.reads(), overlaps) ||
           std::ranges::any_of(site_.footprint.writes(), overlaps);
  }

  std::optional<Violation> first_violation() const {
    std::optional<Violation> violation;
    for (const Claim& claim : pending_.claims()) {
      if (!concerns(claim) || !breaks(claim)) continue;
      if (!violation) violation = {claim, Counts::all(Counts::kUnlimited)};
      if (track_of(claim).rule != track_of(violation->claim).rule) break;
      if (claim.needed() < violation->claim.needed()) violation->claim = claim;
      violation->needed.lower_to(claim.counter, claim.needed());
    }
    return violation;
  }

  void issue() {
    pending_.retain([&](Claim& claim) {
      const Counts behind = track_of(claim).behind[class_];
      const auto grown = [&](uint8_t count) {
        return std::min<uint8_t>(count + behind[claim.counter], model_.most[claim.counter]);
      };
      claim.floor.add(behind);
      claim.allowed = grown(claim.allowed);
      if (claim.is_on_lds()) claim.oldest = grown(claim.oldest);
      return !claim.floor.exceeds(model_.most);
    });
    for (const uint8_t track : model_.started_by[class_]) add_claims(track);
  }

  void add_claims(uint8_t number) {
    const Track& track = model_.tracks[number];
    if (track.expert_only && !pending_.expert_mode()) return;
    Claim claim{.floor = track.at_issue,
                .producer = static_cast<int32_t>(site_.offset),
                .track = number,
                .counter = track.queue->counter,
                .allowed = model_.most[track.queue->counter]};
    const isa::Claim kind = track.rule->claim;
    if (kind == isa::Claim::lds) {
      claim.oldest = 1;
      if (!pending_.lds_filled()) pending_.add(claim);
      return;
    }
    if (kind == isa::Claim::vccz) {
      pending_.add(claim);
      return;
    }
    const Footprint& footprint = site_.footprint;
    for (const RegisterUse& use :
         isa::forbids_reads(kind) ? footprint.writes() : footprint.reads()) {
      if (!covers(kind, use)) continue;
      claim.first = use.first;
      claim.count = use.count;
      claim.part = use.part;
      pending_.add(claim);
    }
  }

  /// A value from a register is taken to end the expert mode.
  void set_scheduling_mode() {
    const isa::HardwareRegisterField field(instruction().source(0).value);
    const isa::HardwareRegister* named = isa::hardware_register(instruction().target(), field.id);
    if (named == nullptr || named->name != isa::kSchedulingModeRegister) return;
    const uint64_t changed = ((uint64_t{1} << field.size) - 1) << field.offset;
    const uint64_t before = pending_.expert_mode() ? isa::kExpertSchedulingMode : 0;
    const uint64_t after =
        (before & ~changed) | (instruction().source(1).value << field.offset & changed);
    pending_.set_expert_mode(after % (1U << isa::kSchedulingModeBits) ==
                             isa::kExpertSchedulingMode);
    if (pending_.expert_mode()) return;
    pending_.retain([&](const Claim& claim) { return !track_of(claim).expert_only; });
  }

  const Model& model_;
  Pending& pending_;
  const Site& site_;
  Role role_;
  CounterClass class_;
};

}  // namespace
}  // namespace counters

void WaitcntCheck::advance(State& state, const Site& site, std::vector<Finding>& findings) const {
  counters::Step(*model_, state, site, has_lds_).take(findings);
}

}  // namespace gfxsim::sim
