#pragma once

#include "sim/access/updates.h"
#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// `update` as this instruction does it, on its target and in its MODE.
ir::Update update_for(const Builder& b, isa::AtomicUpdate update);

}  // namespace gfxsim::sim
