#pragma once

#include "decoder/instruction.h"

namespace gfxsim::decoder {

struct ConstantBusUse {
  unsigned used;
  unsigned limit;
};

/// The distinct scalar values that a vector ALU instruction reads, implicit ones included. Other
/// instructions use none.
ConstantBusUse constant_bus_use(const Instruction& instruction);

}  // namespace gfxsim::decoder
