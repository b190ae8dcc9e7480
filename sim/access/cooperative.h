#pragma once

#include "sim/access/vector_access.h"

namespace gfxsim::sim {

/// A load or store that is atomic in each 128-byte line, with respect to others of its kind.
void access_cooperatively(Wave& wave, const VectorAccess& access);

}  // namespace gfxsim::sim
