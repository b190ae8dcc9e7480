#include "sim/checks/hazards/exposed.h"

#include <algorithm>

namespace gfxsim::sim::hazards {

bool Exposed::holds_any(const RegisterUse& use) const {
  for (unsigned i = use.first; i < use.end() && i < registers_.size(); ++i) {
    if (registers_[i]) return true;
  }
  return false;
}

void Exposed::set(unsigned first, unsigned end, bool exposed) {
  for (unsigned i = first; i < end && i < registers_.size(); ++i) registers_[i] = exposed;
}

void Exposed::advance(const isa::hazards::Exposure& exposure, const Matcher& matcher) {
  const Site& site = matcher.site();
  run_ = matcher.fits(exposure.ended_by) ? run_ + 1 : 0;
  if (run_ == (site.instruction.wave_size() == 64 ? exposure.wave64_run : exposure.wave32_run)) {
    *this = {};
  }
  if (!exposure.lasting) {
    for (const RegisterUse& use : site.footprint.writes()) set(use.first, use.end(), false);
  }
  if (!exposure.by.operations.contains(matcher.operation())) return;
  const unsigned odd = exposure.of_pair ? 1 : 0;
  matcher.for_each_operand(exposure.by, [&](const RegisterUse& use) {
    set(use.first & ~odd, (use.end() + odd) & ~odd, true);
  });
}

bool Exposed::join(const Exposed& other) {
  const Exposed before = *this;
  registers_ |= other.registers_;
  run_ = std::min(run_, other.run_);
  return *this != before;
}

}  // namespace gfxsim::sim::hazards
