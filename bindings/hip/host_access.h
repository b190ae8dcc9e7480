#pragma once

namespace gfxsim::hip {

/// From now on, a segmentation fault in memory that belongs to the device, or has been freed, names
/// the allocation. Every signal then goes on to the handler that was there before.
void explain_host_accesses();

}  // namespace gfxsim::hip
