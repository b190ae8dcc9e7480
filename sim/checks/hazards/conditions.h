#pragma once

#include "sim/analysis/site.h"
#include "sim/checks/hazards/model.h"

namespace gfxsim::sim::hazards {

/// Whether the instruction's fields are as the match asks, whatever its operation and operands.
bool fields_fit(const Site& site, const Match& match, const Model& model);

/// How many VALU instructions a parameter or direct load leaves in flight.
unsigned valu_left_in_flight(const decoder::Instruction& load);

}  // namespace gfxsim::sim::hazards
