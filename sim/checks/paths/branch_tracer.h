#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include "sim/checks/paths/path_search.h"
#include "sim/checks/ranking.h"

namespace gfxsim::sim {

/// Finds the branches that lead to the findings of a search. Where paths met, a state does not say
/// which of them is to blame. So each is replayed from there, to see whether it has the finding.
template <PathRules Rules>
class BranchTracer {
 public:
  BranchTracer(const Rules& rules, const PathSearch<Rules>& search)
      : rules_(rules), search_(search) {
    for (const Visit& visit : search.visits())
      steps_left_ += kReplaysOfEachVisit * std::ssize(visit.block->sites);
  }

  /// The `findings` are those of one visit.
  void trace(uint32_t visit, std::vector<Finding*> findings) {
    std::vector<Group> groups{{Trail(search_.visits(), visit), std::move(findings)}};
    while (!groups.empty()) {
      Group group = std::move(groups.back());
      groups.pop_back();

      // Any way to the producer will do.
      Group produced = group.split([&](const Finding* each) { return starts(group.trail, *each); });
      if (!produced.findings.empty()) produced.trail.complete();
      produced.record();

      const std::vector<Arrival>& arrivals = group.trail.earliest().arrivals;
      if (group.trail.is_complete() || (arrivals.size() > 1 && steps_left_ <= 0)) {
        group.record();
        continue;
      }
      for (const Arrival& arrival : arrivals) {
        if (group.findings.empty()) break;
        Group blamed = &arrival == &arrivals.back() ? group : split_by_replay(group, arrival);
        blamed.trail.extend(arrival);
        if (!blamed.findings.empty()) groups.push_back(std::move(blamed));
      }
    }
  }

 private:
  // Replays are limited, to keep the time linear. After that a finding gets only its last branches.
  static constexpr int64_t kFreeSteps = 1'000'000;
  static constexpr int64_t kReplaysOfEachVisit = 8;

  /// Findings that one trail leads to.
  struct Group {
    Trail trail;
    std::vector<Finding*> findings;

    /// Moves the chosen findings to a group of their own.
    Group split(auto is_chosen) {
      const auto chosen = std::ranges::partition(findings, std::not_fn(is_chosen));
      Group others{trail, {chosen.begin(), chosen.end()}};
      findings.erase(chosen.begin(), chosen.end());
      return others;
    }

    void record() const {
      if (findings.empty()) return;
      const auto branches = trail.branches();
      for (Finding* finding : findings) finding->branches = branches;
    }
  };

  /// Whether the earliest block of the trail runs the finding's producer, before its consumer.
  static bool starts(const Trail& trail, const Finding& finding) {
    const FlowGraph::Block& block = *trail.earliest().block;
    if (!finding.producer || block.sites.empty()) return false;
    const int64_t producer = finding.producer->place.offset;
    const int64_t end =
        trail.numbers().size() == 1 ? finding.place.offset : block.sites.back().next_offset();
    return producer >= block.offset() && producer < end;
  }

  /// Takes from `group` the findings that the arrival alone is enough for.
  Group split_by_replay(Group& group, const Arrival& arrival) {
    typename Rules::State state = search_.state_after(arrival.from);
    std::vector<Finding> found;
    for (const uint32_t visit : std::views::reverse(group.trail.numbers())) {
      const FlowGraph::Block& block = *search_.visits()[visit].block;
      found.clear();
      advance(rules_, state, block, found);
      steps_left_ -= std::ssize(block.sites) + 1;
    }
    return group.split([&](const Finding* wanted) {
      const int64_t offset = wanted->place.offset;
      const auto offset_of = [](const Finding& finding) { return finding.place.offset; };
      return std::ranges::any_of(
          std::ranges::equal_range(found, offset, {}, offset_of), [&](const Finding& again) {
            return again.rule == wanted->rule && severity(again) >= severity(*wanted);
          });
    });
  }

  const Rules& rules_;
  const PathSearch<Rules>& search_;
  int64_t steps_left_ = kFreeSteps;
};

}  // namespace gfxsim::sim
