#include "cli/debug/debugger.h"

#include <algorithm>
#include <utility>

#include "sim/passes/probes.h"
#include "sim/plugin/tally.h"
#include "sim/state/align.h"

namespace gfxsim::cli::debug {

class Debugger::GroupWatch : public sim::Watch {
 public:
  GroupWatch(Debugger& debugger, const sim::Workgroup& live) : debugger_(debugger), live_(live) {}

  void start() override {
    // After a fault in an earlier workgroup, the last one here was dropped unfinished.
    if (group_) debugger_.groups_.erase(*group_);
    group_ = debugger_.groups_.emplace(debugger_.groups_.end(), live_);
    const size_t number = debugger_.number_of(live_.id);
    if (number >= debugger_.started_.size()) debugger_.started_.resize(number + 1);
    debugger_.started_[number] = true;
  }

  /// A wave is about to run an instruction, which the checks have seen.
  void issue(const sim::Wave& wave, const Spot& spot, uint64_t earlier_in_block) {
    collect_findings();
    debugger_.arrive(track_of(wave), spot, wave.issued.instructions + earlier_in_block);
  }

  /// It is about to touch memory, and the checks have seen where.
  void access(const sim::Wave& wave) {
    if (!collect_findings()) return;
    const Track& track = track_of(wave);
    Stop stop{.wave = &track, .findings = debugger_.take_findings_at(*track.spot)};
    if (!stop.findings.empty()) debugger_.halt(std::move(stop));
  }

  void end(const sim::Wave& wave) override {
    if (debugger_.goal_ && debugger_.goal_->wave == track_of(wave).id)
      debugger_.ended_ = track_of(wave).id;
  }

  void finish() override {
    const auto group = *std::exchange(group_, std::nullopt);
    if (!debugger_.is_attached_ || std::ranges::all_of(group->waves, &Track::has_ended)) {
      debugger_.groups_.erase(group);
      return;
    }
    // It has faulted, and only the launch's result says how.
    if (!debugger_.faulted_) debugger_.faulted_ = live_.id;
    group->locate_waves(debugger_.code(), nullptr);
    group->preserve(debugger_.code().context().layout);
  }

 private:
  Track& track_of(const sim::Wave& wave) const { return (*group_)->waves[wave.index]; }

  bool collect_findings() {
    const size_t count = live_.tally->finding_count();
    if (std::exchange(finding_count_, count) == count) return false;
    debugger_.collect_findings(*live_.tally);
    return true;
  }

  Debugger& debugger_;
  const sim::Workgroup& live_;
  std::optional<std::list<Group>::iterator> group_;
  size_t finding_count_ = 0;
};

class Debugger::Follower : public sim::Observer {
 public:
  explicit Follower(Debugger& debugger) : debugger_(debugger) {}

  void subscribe(sim::Probes& probes) override {
    if (!debugger_.is_attached_) return;
    probes.before([this, &spot = debugger_.code().at(probes.offset()),
                   earlier = probes.step().before.instructions](sim::Wave& wave) {
      if (debugger_.is_attached_) watch_of<GroupWatch>(wave).issue(wave, spot, earlier);
    });
    probes.on_every_access([this](sim::Wave& wave, const sim::AccessEvent&) {
      if (debugger_.is_attached_) watch_of<GroupWatch>(wave).access(wave);
    });
  }

  std::unique_ptr<sim::Watch> new_watch(sim::Workgroup& group) override {
    return std::make_unique<GroupWatch>(debugger_, group);
  }

 private:
  Debugger& debugger_;
};

void Debugger::add_observers(const sim::LoweringContext& context, sim::Observers& observers) {
  code_.emplace(*dispatch_, context);
  observers.add(std::make_unique<Follower>(*this));
}

size_t Debugger::number_of(const WorkgroupId& id) const {
  const sim::Dispatch& dispatch = *dispatch_;
  size_t number = 0;
  for (size_t axis = id.size(); axis-- > 0;)
    number = number * sim::divide_up(dispatch.work_items[axis], dispatch.block[axis]) + id[axis];
  return number;
}

bool Debugger::has_started(const WorkgroupId& id) const {
  return number_of(id) < started_.size() && started_[number_of(id)];
}

void Debugger::arrive(Track& wave, const Spot& spot, uint64_t executed) {
  // Code may use a call as a jump, and never return.
  constexpr size_t kMostCalls = 1 << 16;
  const Spot* previous = std::exchange(wave.latest, &spot);
  if (previous != nullptr && previous->is_call && wave.calls.size() < kMostCalls)
    wave.calls.push_back(previous);
  if (!wave.calls.empty() && wave.calls.back()->end == spot.offset) wave.calls.pop_back();
  const bool enters_line =
      previous == nullptr || spot.line != wave.line || spot.offset <= previous->offset;
  if (spot.line != nullptr) wave.line = spot.line;
  wave.spot = &spot;
  wave.executed = executed;

  Stop stop{.wave = &wave,
            .breakpoints = breakpoints_hit(wave, enters_line),
            .findings = take_findings_at(spot),
            .interrupted = interrupt_.load(std::memory_order_relaxed)};
  if (reaches_goal(wave) || ended_ || stop.interrupted || !stop.breakpoints.empty() ||
      !stop.findings.empty())
    halt(std::move(stop));
}

bool Debugger::reaches_goal(const Track& wave) {
  if (!goal_ || goal_->wave != wave.id || wave.executed - goal_->from < goal_->instructions)
    return false;
  if (goal_->lines == 0) return true;
  const Line* line = wave.spot->line;
  if (line == nullptr || line == goal_->line || wave.calls.size() > goal_->call_depth) return false;
  goal_->line = line;
  goal_->call_depth = wave.calls.size();
  return --goal_->lines == 0;
}

std::vector<uint64_t> Debugger::breakpoints_hit(const Track& wave, bool enters_line) {
  std::vector<uint64_t> numbers;
  if (goal_ && (goal_->wave != wave.id || wave.executed == goal_->from)) return numbers;
  for (auto& [number, breakpoint] : breakpoints) {
    if (!breakpoint.offsets.contains(wave.spot->offset)) continue;
    if (!breakpoint.lines.empty() && !enters_line) continue;
    if (breakpoint.workgroup.value_or(wave.id.workgroup) != wave.id.workgroup) continue;
    if (breakpoint.wave.value_or(wave.id.index) != wave.id.index) continue;
    ++breakpoint.hits;
    numbers.push_back(number);
  }
  return numbers;
}

void Debugger::collect_findings(const sim::Tally& tally) {
  for (sim::Finding& finding : tally.findings()) {
    if (!known_findings_.emplace(finding.place.offset, finding.rule).second) continue;
    finding.instruction = code_->text_at(finding.place.offset);
    if (auto& producer = finding.producer)
      producer->instruction = code_->text_at(producer->place.offset);
    unreported_.push_back(std::move(finding));
  }
}

/// The checks of paths judge a stretch of code as a wave enters it. That wave then runs to the
/// stretch's end before any other has a turn.
std::vector<sim::Finding> Debugger::take_findings_at(const Spot& spot) {
  std::vector<sim::Finding> due;
  std::erase_if(unreported_, [&](const sim::Finding& finding) {
    if (finding.is_foreseen && finding.place.offset != spot.offset) return false;
    if (is_news_(finding)) due.push_back(finding);
    return true;
  });
  return due;
}

void Debugger::halt(Stop stop) {
  for (Group& group : groups_) group.locate_waves(*code_, stop.wave);
  stop.ended = std::exchange(ended_, std::nullopt);
  goal_.reset();
  on_stop_(stop);
  interrupt_ = false;
}

void Debugger::end(const sim::Dispatch& /*dispatch*/, const sim::LaunchResult& result) {
  if (!is_attached_) return;
  const auto& fault = result.fault;
  groups_.remove_if(
      [&](const Group& group) { return !fault || group.id != fault->place.workgroup; });
  Stop stop{.result = &result};
  if (fault) {
    Track& wave = groups_.front().waves.at(fault->place.wave);
    wave.spot = &code_->at(fault->place.offset);
    stop.wave = &wave;
  }
  halt(std::move(stop));
}

}  // namespace gfxsim::cli::debug
