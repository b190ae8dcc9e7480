#include "sim/checks/hazards/check.h"

#include "sim/checks/hazards/wait_states.h"
#include "sim/checks/path_check.h"

namespace gfxsim::sim::hazards {

constinit const Check kCheck =
    path_check<WaitStatesCheck>(kName, "a missing s_nop, v_nop or dependency wait", false);

}  // namespace gfxsim::sim::hazards
