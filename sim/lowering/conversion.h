#pragma once

#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// Lowers an operation for which isa::conversion_of has a conversion.
void lower_conversion(Builder& b);

}  // namespace gfxsim::sim
