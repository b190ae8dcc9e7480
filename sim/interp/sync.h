#pragma once

#include "sim/ir/sync.h"

/// Does what each kind of ir::Sync says.
namespace gfxsim::sim {

void synchronize(const ir::BarrierSync& sync, Wave& wave);
void synchronize(const ir::GridSync& sync, Wave& wave);
void synchronize(const ir::Fence& fence, Wave& wave);

inline void synchronize(const ir::Yield& yield, Wave& wave) {
  wave.slice -= yield.instructions;
  wave.group->polled = true;
}

}  // namespace gfxsim::sim
