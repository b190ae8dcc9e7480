#pragma once

#include "sim/lowering/rule.h"

namespace gfxsim::sim {

/// The rule of any operation of the matrix unit: MFMA, SMFMAC, WMMA and SWMMAC.
Rule matrix_rule(const isa::Operation& operation);

}  // namespace gfxsim::sim
