#pragma once

#include "bindings/c/calls.h"
#include "sim/report/policy.h"

namespace gfxsim::capi {

/// Hands the report to the caller, or its brief text to standard error if `out` is null, and gives
/// the call's status. A report that is clean only because code was left unchecked is a failure.
gfxsim_status deliver(const sim::Report& report, const sim::Policy& policy,
                      const gfxsim_report** out);

}  // namespace gfxsim::capi
