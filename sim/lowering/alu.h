#pragma once

#include "sim/lowering/builder.h"

/// Lowers an operation that has a body, with every modifier and all that MODE asks for.
namespace gfxsim::sim {

void lower_scalar_alu(Builder& b);
void lower_vector_alu(Builder& b);
void lower_dual_alu(Builder& b);

}  // namespace gfxsim::sim
