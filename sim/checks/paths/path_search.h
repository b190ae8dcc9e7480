#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "sim/analysis/condition_flow.h"
#include "sim/checks/paths/path_rules.h"
#include "sim/checks/paths/sweep.h"
#include "sim/checks/paths/visits.h"

namespace gfxsim::sim {

/// Moves `state` through a block, and appends the rules that the block breaks.
template <PathRules Rules>
void advance(const Rules& rules, typename Rules::State& state, const FlowGraph::Block& block,
             std::vector<Finding>& findings) {
  if (block.defect != nullptr) state = {};  // illegal words may be meant as any wait
  for (const Site& site : block.sites) advance(rules, state, site, findings);
}

/// Runs PathRules to a fixed point over the paths that the conditions of branches allow.
///
/// Paths that reach a block with different Conditions stay apart, as variants of that block. A
/// block has room for only a few, so the time stays linear in the kernel's size. When there are
/// more, two become one that has the worse state and the conditions that both had. That can add an
/// impossible path, and never loses a possible one.
template <PathRules Rules>
class PathSearch {
 public:
  using State = typename Rules::State;

  PathSearch(const Rules& rules, const FlowGraph& graph)
      : rules_(rules), blocks_(graph.blocks()), flow_(graph), entries_(blocks_.size()) {
    entries_.front().variants.emplace_back();
    while (const std::optional<uint32_t> number = sweep_.next()) visit_variants(*number);
  }

  const std::vector<Visit>& visits() const { return visits_; }
  const State& state_after(uint32_t visit) const { return outcomes_[visit].state; }

  /// Calls `take` with the number of a visit and a finding, for each finding of the fixed point.
  void for_each_finding(auto take) const {
    for (const Entry& entry : entries_) {
      for (const Variant& variant : entry.variants) {
        for (const Finding& finding : variant.findings) take(*variant.visit, finding);
      }
    }
  }

 private:
  static constexpr size_t kMostVariants = 16;

  /// A block whose variants have changed this often keeps only one, which soon settles.
  static constexpr unsigned kMostChanges = 8 * kMostVariants;

  struct Variant {
    Conditions conditions;
    State state;
    std::vector<Arrival> arrivals;
    std::optional<uint32_t> visit;  // none if it has changed since
    std::vector<Finding> findings;  // of that visit
  };

  struct Entry {
    std::vector<Variant> variants;
    unsigned changes = 0;
  };

  /// What holds at the end of a visit.
  struct Outcome {
    Conditions conditions;
    State state;
  };

  /// A block may be its own successor, so all its variants are visited before any goes on.
  void visit_variants(uint32_t number) {
    const FlowGraph::Block& block = blocks_[number];
    const auto first = static_cast<uint32_t>(visits_.size());
    for (Variant& variant : entries_[number].variants) {
      if (variant.visit) continue;
      variant.visit = visits_.size();
      visits_.push_back({&block, variant.arrivals});
      Outcome& outcome = outcomes_.emplace_back(Outcome{variant.conditions, variant.state});
      variant.findings.clear();
      advance(rules_, outcome.state, block, variant.findings);
      flow_.pass(block, outcome.conditions);
    }
    for (uint32_t visit = first; visit < visits_.size(); ++visit) {
      const Conditions at_end = std::move(outcomes_[visit].conditions);
      for (size_t way = 0; way < block.successors.size(); ++way) {
        std::optional<Conditions> conditions = flow_.leave(block, way, at_end);
        if (!conditions) continue;
        arrive(block.successors[way], {.conditions = std::move(*conditions),
                                       .state = outcomes_[visit].state,
                                       .arrivals = {{visit, block.takes_branch(way)}}});
      }
    }
  }

  void arrive(uint32_t number, Variant arrival) {
    auto& [variants, changes] = entries_[number];
    const int64_t offset = blocks_[number].offset();
    const auto covers = [&](const Variant& wide, const Variant& narrow) {
      return narrow.conditions.includes(wide.conditions) &&
             !State(wide.state).join(narrow.state, offset);
    };
    if (std::ranges::any_of(variants, [&](const auto& known) { return covers(known, arrival); }))
      return;
    sweep_.add(number);

    const auto alike = std::ranges::find_if(variants, [&](const Variant& known) {
      return known.conditions.size() == arrival.conditions.size() &&
             known.conditions.includes(arrival.conditions);
    });
    if (alike != variants.end()) {
      merge(*alike, arrival, offset);
    } else {
      std::erase_if(variants, [&](const Variant& known) { return covers(arrival, known); });
      variants.push_back(std::move(arrival));
    }
    const size_t room = ++changes > kMostChanges ? 1 : kMostVariants;
    while (variants.size() > room) merge_closest(variants, offset);
  }

  static void merge(Variant& kept, const Variant& other, int64_t offset) {
    kept.conditions.keep_shared(other.conditions);
    kept.state.join(other.state, offset);
    kept.visit.reset();
    // A block can have very many predecessors, and each visit copies these.
    if (kept.arrivals.size() > kMostChanges) kept.arrivals.resize(kMostChanges);
    kept.arrivals.insert(kept.arrivals.end(), other.arrivals.begin(), other.arrivals.end());
  }

  /// Conditions that make no difference to the state are the first to go, and then the fewest.
  static void merge_closest(std::vector<Variant>& variants, int64_t offset) {
    std::pair least{true, SIZE_MAX};
    std::pair<size_t, size_t> closest;
    for (size_t second = 1; second < variants.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const Conditions& a = variants[first].conditions;
        const Conditions& b = variants[second].conditions;
        const std::pair loss{variants[first].state != variants[second].state,
                             a.size() + b.size() - 2 * a.count_shared(b)};
        if (loss >= least) continue;
        least = loss;
        closest = {first, second};
      }
    }
    merge(variants[closest.first], variants[closest.second], offset);
    variants.erase(variants.begin() + static_cast<ptrdiff_t>(closest.second));
  }

  const Rules& rules_;
  const std::vector<FlowGraph::Block>& blocks_;
  ConditionFlow flow_;
  std::vector<Entry> entries_;  // of each block
  Sweep sweep_;
  std::vector<Visit> visits_;
  std::vector<Outcome> outcomes_;  // of each visit
};

}  // namespace gfxsim::sim
