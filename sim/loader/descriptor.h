#pragma once

#include <cstdint>

#include "isa/target.h"
#include "sim/loader/bytes.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

inline constexpr uint64_t kDescriptorBytes = 64;

/// The kernel whose descriptor is `bytes`, found at `address`. It has no name or metadata yet.
Kernel read_descriptor(Bytes bytes, uint64_t address, const isa::Target& target);

/// What `add_bare_kernel` promises, with the floating-point mode that compilers ask for.
KernelDescriptor bare_descriptor(const isa::Target& target, unsigned wave_size);

}  // namespace gfxsim::sim
