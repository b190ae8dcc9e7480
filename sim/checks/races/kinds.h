#pragma once

#include "sim/analysis/site.h"
#include "sim/checks/races/line.h"
#include "sim/ir/access.h"
#include "sim/lowering/context.h"

namespace gfxsim::sim::races {

/// What an instruction's accesses are to the rules. A copy has both a load and a store.
struct Kinds {
  Kind load;
  Kind store;
  Kind update;
  bool returns;  // a value to the wave

  Kind of(isa::AccessKind access) const {
    if (access == isa::AccessKind::load) return load;
    return access == isa::AccessKind::store ? store : update;
  }

  /// An update that returns nothing tells its wave nothing.
  bool acquires(Kind kind) const {
    return is_update(kind) ? returns : kind == Kind::poll || kind == Kind::atomic_load;
  }
};

/// Many atomic loads are the same instructions as plain ones, so this reads the code around too.
/// `access` is any of the instruction's.
Kinds kinds_of(const Site& site, const ir::Access& access, const LoweringContext& context);

}  // namespace gfxsim::sim::races
