#pragma once

#include <vector>

#include "sim/runtime/launch.h"

/// A kernel's arguments, from the forms in which HIP takes them.
namespace gfxsim::hip {

using Arguments = std::vector<sim::Argument>;

Arguments from_pointers(const sim::Kernel& kernel, void** values);

/// Callers leave out padding and unused parameters at the end, which are then zero.
Arguments from_buffer(const sim::Kernel& kernel, std::vector<std::byte> buffer);

/// `extra` is pairs of a HIP_LAUNCH_PARAM and its value.
std::vector<std::byte> buffer_in(void** extra);

}  // namespace gfxsim::hip
