#pragma once

#include "sim/analysis/defects.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim::encoding {

/// The finding for a path that runs into `defect`, with its offset and its instruction's text.
Finding finding_of(const Defect& defect, const isa::Target& target);

}  // namespace gfxsim::sim::encoding
