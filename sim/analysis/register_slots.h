#pragma once

#include "sim/analysis/footprint.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// Where a register is in a frame. MODE is in none.
inline Slot slot_of(const FrameLayout& layout, unsigned number) {
  if (number >= kFirstAgpr) return layout.agpr(number - kFirstAgpr);
  return number >= kFirstVgpr ? layout.vgpr(number - kFirstVgpr) : number;
}

/// A scalar register as its user knows it.
inline uint32_t scalar_value(const Wave& wave, Register number) {
  if (number == kModeRegister) return wave.mode.bits;
  return number == slot::kScc ? wave.frame[number] & 1 : wave.frame[number];
}

}  // namespace gfxsim::sim
