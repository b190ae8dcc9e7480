#pragma once

#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// A buffer instruction's addresses, without its data.
ir::Access buffer_addressing(Builder& b, const isa::MemoryAccess& memory);

void lower_buffer_access(Builder& b, const isa::MemoryAccess& memory);

/// Nothing is ever absent, so the status that TFE asks for after a load's data is zero.
void report_residency(Builder& b);

}  // namespace gfxsim::sim
