#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "cli/debug/group.h"

namespace gfxsim::cli::debug {

struct Breakpoint {
  std::set<int64_t> offsets;
  std::vector<const Line*> lines;  // if it was set on a line, which a wave must then be entering
  std::optional<WorkgroupId> workgroup;
  std::optional<unsigned> wave;
  uint64_t hits = 0;
};

/// Where one wave is to stop. On its way, other waves pass their breakpoints.
struct Goal {
  WaveId wave;
  uint64_t from = 0;          // how many instructions it has executed so far
  uint64_t instructions = 0;  // it must execute this many more,
  uint64_t lines = 0;         // and then change line this often
  const Line* line = nullptr;
  size_t call_depth = 0;  // lines in deeper calls do not count
};

/// Why the launch stands still. With no cause, a goal has been reached.
struct Stop {
  const Track* wave = nullptr;  // null after the launch, unless it faulted
  std::vector<uint64_t> breakpoints;
  std::vector<sim::Finding> findings;
  bool interrupted = false;
  std::optional<WaveId> ended;                // the goal's wave, short of the goal
  const sim::LaunchResult* result = nullptr;  // once the launch is over
};

/// Stops a launch by calling `on_stop` from inside it, first before its first instruction.
class Debugger : public sim::Plugin {
 public:
  using OnStop = std::function<void(const Stop&)>;
  using IsNews = std::function<bool(const sim::Finding&)>;

  /// `is_news` is asked once of each finding. The launch also stops soon after `interrupt` is set.
  Debugger(OnStop on_stop, IsNews is_news, std::atomic<bool>& interrupt)
      : on_stop_(std::move(on_stop)), is_news_(std::move(is_news)), interrupt_(interrupt) {}

  const sim::Dispatch& dispatch() const { return *dispatch_; }
  Code& code() { return *code_; }
  const std::list<Group>& resident_groups() const { return groups_; }
  bool has_started(const WorkgroupId& id) const;

  /// The first workgroup to have faulted, if any has.
  const std::optional<WorkgroupId>& faulted_workgroup() const { return faulted_; }

  /// Like `breakpoints`, these take effect when `on_stop` returns.
  void head_for(const Goal& goal) { goal_ = goal; }
  void detach() { is_attached_ = false; }

  Needs needs() const override { return instrument(Order::after_checks); }
  void begin(const sim::Dispatch& dispatch) override { dispatch_ = &dispatch; }
  void add_observers(const sim::LoweringContext& context, sim::Observers& observers) override;
  void end(const sim::Dispatch& dispatch, const sim::LaunchResult& result) override;

  std::map<uint64_t, Breakpoint> breakpoints;  // by number

 private:
  class Follower;
  class GroupWatch;

  void arrive(Track& wave, const Spot& spot, uint64_t executed);
  bool reaches_goal(const Track& wave);
  std::vector<uint64_t> breakpoints_hit(const Track& wave, bool enters_line);
  void collect_findings(const sim::Tally& tally);
  std::vector<sim::Finding> take_findings_at(const Spot& spot);
  void halt(Stop stop);
  size_t number_of(const WorkgroupId& id) const;

  OnStop on_stop_;
  IsNews is_news_;
  std::atomic<bool>& interrupt_;
  const sim::Dispatch* dispatch_ = nullptr;
  std::optional<Code> code_;
  std::list<Group> groups_;
  std::vector<bool> started_;  // of each workgroup, by its number
  bool is_attached_ = true;
  std::optional<Goal> goal_ = Goal{};  // at first, the start of the first wave
  std::optional<WaveId> ended_;
  std::optional<WorkgroupId> faulted_;
  std::set<std::pair<int64_t, std::string_view>> known_findings_;  // by offset and rule
  std::vector<sim::Finding> unreported_;
};

}  // namespace gfxsim::cli::debug
