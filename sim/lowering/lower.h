#pragma once

#include <cstdint>
#include <string>

#include "isa/operation.h"
#include "sim/ir/block.h"
#include "sim/lowering/context.h"

namespace gfxsim::sim {

/// Lowers at most `limit` instructions from `address`, which is an address of code. One that cannot
/// run becomes a fault for the wave that reaches it.
ir::Block lower_block(const LoweringContext& context, uint64_t address, Mode mode, unsigned limit);

enum class Support : uint8_t { unsupported, approximate, exact };

/// Whether the operation executes, and whether its results are the hardware's to the last bit.
Support support_for(const isa::Operation& operation);

/// The instruction's text, or its first word if it is none.
std::string describe_instruction(const LoweringContext& context, uint64_t address);

}  // namespace gfxsim::sim
