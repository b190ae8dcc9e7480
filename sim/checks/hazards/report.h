#pragma once

#include "sim/analysis/site.h"
#include "sim/checks/hazards/pending.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim::hazards {

struct Violation {
  Hazard hazard;
  RegisterUse registers;  // the consumer's
};

Finding describe(const Violation& violation, const Rule& rule, const Site& consumer);

}  // namespace gfxsim::sim::hazards
