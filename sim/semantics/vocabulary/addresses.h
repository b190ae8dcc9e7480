#pragma once

#include "sim/semantics/vocabulary/bits.h"

namespace gfxsim::sim::GFXSIM_BACKEND {

/// An address's distance into a Window, and whether it is inside.
inline Results<U32, Bit> place_in_window(U64 address, U64 origin, U32 last) {
  const U64 distance = address - origin;
  return {distance.low, distance.high == 0 && distance.low <= last};
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
