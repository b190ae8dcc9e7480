#include "sim/checks/counters/check.h"

#include "sim/checks/counters/waitcnt.h"
#include "sim/checks/path_check.h"

namespace gfxsim::sim::counters {

constinit const Check kCheck = path_check<WaitcntCheck>(
    kName, "a register used while a memory operation on it may be pending", false);

}  // namespace gfxsim::sim::counters
