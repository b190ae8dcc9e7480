#pragma once

#include <string_view>

#include "sim/analysis/site.h"
#include "sim/checks/hazards/pending.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim::hazards {

struct Violation {
  Hazard hazard;
  RegisterUse registers;    // the consumer's
  std::string_view excuse;  // why it is only a caution. Empty for a finding
};

Finding describe(const Violation& violation, const Rule& rule, const Site& consumer);

}  // namespace gfxsim::sim::hazards
