#pragma once

#include "isa/target.h"
#include "sim/analysis/footprint.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

/// Where VGPRs and AGPRs share a file, each AGPR is also a VGPR past the accumulation offset. This
/// gives such a register one number under both names.
class RegisterFile {
 public:
  RegisterFile(const isa::Target& target, const KernelDescriptor& kernel)
      : first_agpr_(target.has(isa::Feature::unified_registers) ? kFirstVgpr + kernel.accum_offset
                                                                : kFirstAgpr) {}

  RegisterUse physical(RegisterUse use) const {
    if (use.is_agpr()) use.first += first_agpr_ - kFirstAgpr;
    return use;
  }

 private:
  Register first_agpr_;
};

}  // namespace gfxsim::sim
