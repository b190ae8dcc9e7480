#pragma once

#include <cstdint>

#include "isa/target.h"

/// How the hardware decides that an access is outside a workgroup's LDS.
namespace gfxsim::isa {

/// The bits of M0 that hold the limit, on a target with Quirk::m0_limits_lds.
inline constexpr uint32_t kLdsLimitBits = 0x1'ffff;

/// From this value on, M0 allows all of LDS.
inline uint32_t least_open_lds_limit(const Target& target) { return target.lds_bytes - 1; }

/// Whether a load gives only zeros if any part of it is out of range. Otherwise each of its dwords
/// is checked alone.
inline bool checks_lds_loads_whole(const Target& target) {
  return target.generation == Generation::gfx11;
}

}  // namespace gfxsim::isa
