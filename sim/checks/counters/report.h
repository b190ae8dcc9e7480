#pragma once

#include "sim/analysis/site.h"
#include "sim/checks/counters/model.h"
#include "sim/checks/counters/pending.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim::counters {

/// What the instruction at `site` needs in order to keep one rule.
struct Violation {
  Claim claim;    // the one that takes the strongest wait
  Counts needed;  // unlimited on the counters that have no part in it
};

Finding describe(const Violation& violation, const Site& site, const Model& model);

}  // namespace gfxsim::sim::counters
