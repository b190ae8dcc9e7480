#pragma once

#include <string_view>

#include "sim/access/updates.h"
#include "sim/lowering/builder.h"

namespace gfxsim::sim {

/// The update that MemoryAccess calls `name`, as this instruction does it on its target and in its
/// MODE.
ir::Update update_for(const Builder& b, std::string_view name);

}  // namespace gfxsim::sim
