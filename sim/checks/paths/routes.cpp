#include "sim/checks/paths/routes.h"

#include <set>

#include "sim/checks/paths/path_search.h"

namespace gfxsim::sim {
namespace {

/// With these, a search only finds where a wave can go.
struct NoRules {
  struct State {
    static bool join(const State& /*other*/, int64_t /*offset*/) { return false; }
    static size_t hash() { return 0; }
    friend bool operator==(const State&, const State&) = default;
  };

  NoRules() = default;
  NoRules(const isa::Target& /*target*/, const KernelDescriptor& /*kernel*/) {}

  static void advance(State& /*state*/, const Site& /*site*/, std::vector<Finding>& /*found*/) {}
};

}  // namespace

Routes::Routes(const FlowGraph& graph) : visits_(PathSearch<NoRules>({}, graph).visits()) {
  std::set<const Site*> seen;
  for (uint32_t number = 0; number < visits_.size(); ++number) {
    const FlowGraph::Block& block = *visits_[number].block;
    if (block.defect != nullptr) defects_.emplace(block.defect, number);
    if (block.sites.empty() || !seen.insert(block.sites.data()).second) continue;
    for (const Site& site : block.sites) offsets_.emplace(site.offset, number);
  }
}

Trail Routes::trail_from(uint32_t visit) const {
  Trail trail(visits_, visit);
  trail.complete();
  return trail;
}

std::optional<Trail> Routes::to(const Defect& defect) const {
  const auto found = defects_.find(&defect);
  return found != defects_.end() ? std::optional(trail_from(found->second)) : std::nullopt;
}

std::optional<Trail> Routes::to(int64_t offset) const {
  const auto found = offsets_.find(offset);
  return found != offsets_.end() ? std::optional(trail_from(found->second)) : std::nullopt;
}

}  // namespace gfxsim::sim
