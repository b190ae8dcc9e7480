#include "sim/checks/uninit/check.h"

#include "sim/checks/uninit/observer.h"

namespace gfxsim::sim::uninit {

constinit const Check kCheck{
    .name = kName,
    .new_plugin = new_stateless_plugin<Plugin::Needs{.probes_all = true}, ShadowObserver>,
    .rules = list_rules};

}  // namespace gfxsim::sim::uninit
