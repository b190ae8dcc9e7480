#include "sim/state/workgroup.h"

namespace gfxsim::sim {

const Region RegionCache::kNowhere{};

}  // namespace gfxsim::sim
