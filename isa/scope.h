#pragma once

#include <cstdint>

#include "isa/operation.h"
#include "isa/target.h"

namespace gfxsim::isa {

/// The widest set of waves with which an access is coherent. It goes past the caches that those
/// waves do not all share. Before GFX12 most targets have one policy for the device and the
/// system, and that is `device` here.
enum class Scope : uint8_t { compute_unit, workgroup, shader_engine, device, system };

/// The fields of an instruction that bear on its scope. Those that its encoding lacks are 0.
struct CachePolicy {
  bool glc = false;
  bool dlc = false;
  bool scc = false;
  bool sc0 = false;
  bool sc1 = false;
  uint8_t scope = 0;
};

Scope scope_of(const Target& target, const Operation& operation, CachePolicy policy);

}  // namespace gfxsim::isa
