#include "sim/checks/counters/check.h"

#include "sim/checks/counters/waitcnt.h"
#include "sim/checks/path_check.h"

namespace gfxsim::sim::counters {

constinit const Check kCheck = path_check<WaitcntCheck>(kName, false);

}  // namespace gfxsim::sim::counters
