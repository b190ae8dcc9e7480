#pragma once

#include "isa/operation.h"
#include "sim/lowering/builder.h"

namespace gfxsim::sim {

void lower_scalar_access(Builder& b, const isa::MemoryAccess& memory);

}  // namespace gfxsim::sim
