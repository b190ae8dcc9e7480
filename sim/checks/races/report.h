#pragma once

#include "sim/checks/races/history.h"
#include "sim/checks/races/judge.h"
#include "sim/checks/rule_record.h"

namespace gfxsim::sim::races {

std::vector<RuleRecord> list_rules();

/// Counts a finding for the wave's access and the earlier one that it conflicts with.
void report(const Wave& wave, const Accessor& accessor, const AccessEvent& event,
            const Conflict& conflict, History& history, const Channels& channels);

}  // namespace gfxsim::sim::races
