#pragma once

#include <vector>

#include "sim/analysis/site.h"
#include "sim/checks/counters/model.h"
#include "sim/checks/counters/pending.h"
#include "sim/loader/kernel.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim {

/// The PathRules for registers that are used before a counter shows them to be free.
class WaitcntCheck {
 public:
  using State = counters::Pending;

  WaitcntCheck(const isa::Target& target, const KernelDescriptor& kernel)
      : model_(&counters::Model::of(target)), has_lds_(!kernel.split_groups) {}

  /// Goes on as if a missing wait were there, so that it is reported at its first consumer alone.
  void advance(State& state, const Site& site, std::vector<Finding>& findings) const;

 private:
  const counters::Model* model_;
  bool has_lds_;
};

}  // namespace gfxsim::sim
