#pragma once

#include "isa/operation.h"
#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// Whether the operation is a load, store or atomic that its row in the tables describes fully.
bool is_plain_access(const isa::Operation& operation);

void lower_access(Builder& b);
void lower_cache_control(Builder& b);

}  // namespace gfxsim::sim
