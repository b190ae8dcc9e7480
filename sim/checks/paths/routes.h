#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/checks/paths/visits.h"

namespace gfxsim::sim {

/// A possible path to each part of a graph that has one. It serves the findings that do not depend
/// on the path to them.
class Routes {
 public:
  explicit Routes(const FlowGraph& graph);

  /// These give none if no wave can get there.
  std::optional<Trail> to(const Defect& defect) const;
  std::optional<Trail> to(int64_t offset) const;

 private:
  Trail trail_from(uint32_t visit) const;

  std::vector<Visit> visits_;
  std::map<const Defect*, uint32_t> defects_;  // the first visit to each
  std::map<int64_t, uint32_t> offsets_;        // likewise
};

}  // namespace gfxsim::sim
