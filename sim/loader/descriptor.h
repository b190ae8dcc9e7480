#pragma once

#include <cstdint>

#include "isa/target.h"
#include "sim/loader/bytes.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

inline constexpr uint64_t kDescriptorBytes = 64;

/// The kernel whose descriptor is `bytes`, found at `address`. It has no name or metadata yet.
Kernel read_descriptor(Bytes bytes, uint64_t address, const isa::Target& target);

}  // namespace gfxsim::sim
