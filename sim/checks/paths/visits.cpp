#include "sim/checks/paths/visits.h"

#include <ranges>

#include "decoder/printer.h"
#include "sim/analysis/control_flow.h"

namespace gfxsim::sim {

bool Trail::is_complete() const {
  return earliest().arrivals.empty() || turns_.size() == kMostBranches ||
         numbers_.size() == kMostBlocks;
}

void Trail::extend(Arrival arrival) {
  numbers_.push_back(arrival.from);
  const std::span<const Site> sites = earliest().block->sites;
  if (!sites.empty() && is_conditional_branch(sites.back().instruction.operation()))
    turns_.push_back({&sites.back(), arrival.takes_branch});
}

void Trail::complete() {
  while (!is_complete()) extend(earliest().arrivals.front());
}

std::vector<Branch> Trail::branches() const {
  std::vector<Branch> branches;
  for (const auto& [branch, is_taken] : std::views::reverse(turns_))
    branches.push_back({branch->offset, decoder::to_text(branch->instruction), is_taken});
  return branches;
}

}  // namespace gfxsim::sim
