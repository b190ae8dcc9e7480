#pragma once

#include <vector>

#include "sim/checks/counters/model.h"
#include "sim/checks/counters/pending.h"
#include "sim/loader/kernel.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim {
namespace counters {

/// What the instruction's fields make of its operation's `usual` traffic.
isa::Traffic traffic_of(const Site& site, isa::Traffic usual);

}  // namespace counters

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
