#pragma once

#include <vector>

#include "sim/checks/check.h"

namespace gfxsim::sim::encoding {

/// A VGPR past the accumulation offset is an AGPR, and kernels use both names on purpose. But one
/// that writes a register by one name, writes it again by the other before reading it, and then
/// reads it by the first, has taken them for two registers. This appends a finding for each such
/// read.
void find_values_lost_to_aliases(const StaticCode& code, std::vector<Finding>& findings);

}  // namespace gfxsim::sim::encoding
