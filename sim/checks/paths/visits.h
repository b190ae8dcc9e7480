#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/analysis/flow_graph.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim {

/// A step from the end of an earlier visit to the start of a block.
struct Arrival {
  uint32_t from;  // the number of that visit
  bool takes_branch;
};

/// One pass of a search through a block.
struct Visit {
  const FlowGraph::Block* block;
  std::vector<Arrival> arrivals;  // that make up the state at its start
};

/// A path that is being traced back from a finding.
class Trail {
 public:
  Trail(const std::vector<Visit>& visits, uint32_t last) : visits_(&visits), numbers_{last} {}

  const Visit& earliest() const { return (*visits_)[numbers_.back()]; }

  /// Its visits, from the last to the earliest.
  const std::vector<uint32_t>& numbers() const { return numbers_; }

  /// Whether it has reached the kernel's entry, or is as long as anybody would read.
  bool is_complete() const;

  void extend(Arrival arrival);

  /// Goes on to the entry by the arrivals that came first.
  void complete();

  /// Its conditional branches, in the order in which a wave comes to them.
  std::vector<Branch> branches() const;

 private:
  static constexpr size_t kMostBranches = 32;
  static constexpr size_t kMostBlocks = 256;

  struct Turn {
    const Site* branch;
    bool is_taken;
  };

  const std::vector<Visit>* visits_;
  std::vector<uint32_t> numbers_;
  std::vector<Turn> turns_;
};

}  // namespace gfxsim::sim
