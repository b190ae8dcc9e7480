#pragma once

#include <string_view>
#include <vector>

#include "sim/analysis/footprint.h"
#include "sim/lowering/context.h"
#include "sim/state/wave.h"

namespace gfxsim::sim::debug {

/// Looks up adjacent registers by a name such as `v3`, `s[4:5]` or `$exec`. Throws InputError
/// unless the kernel has them.
RegisterUse find_registers(std::string_view text, const LoweringContext& context);

/// Returns one word for each register. The lane matters only to vector registers.
std::vector<uint32_t> read_registers(RegisterUse registers, const Wave& wave,
                                     const FrameLayout& layout, unsigned lane);

}  // namespace gfxsim::sim::debug
