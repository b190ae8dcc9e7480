#pragma once

#include <optional>
#include <set>
#include <vector>

#include "sim/analysis/flow_graph.h"
#include "sim/checks/paths/path_rules.h"

namespace gfxsim::sim {

/// Applies PathRules to every path through the graph, and appends what it finds.
template <PathRules Rules>
void check_every_path(Rules rules, const FlowGraph& graph, std::vector<Finding>& findings) {
  if constexpr (requires { rules.narrow_to(graph); }) rules.narrow_to(graph);
  const std::vector<FlowGraph::Block>& blocks = graph.blocks();
  std::vector<std::optional<typename Rules::State>> entering(blocks.size());
  // On the latest visit, which is the worst.
  std::vector<std::vector<Finding>> found(blocks.size());
  entering.front().emplace();

  // Sweeps in order, so that what follows many loops is not visited again for each of them.
  std::set<uint32_t> changed{0};
  for (uint32_t number = 0; !changed.empty(); ++number) {
    const auto next = changed.lower_bound(number);
    number = changed.extract(next != changed.end() ? next : changed.begin()).value();

    auto state = *entering[number];
    if (blocks[number].defect != nullptr) state = {};  // illegal words may be meant as any wait
    found[number].clear();
    for (const Site& site : blocks[number].sites) advance(rules, state, site, found[number]);
    for (const uint32_t successor : blocks[number].successors) {
      auto& known = entering[successor];
      if (!known) {
        known = state;
      } else if (!known->join(state, blocks[successor].offset())) {
        continue;
      }
      changed.insert(successor);
    }
  }
  for (const std::vector<Finding>& some : found) {
    findings.insert(findings.end(), some.begin(), some.end());
  }
}

}  // namespace gfxsim::sim
