#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/access/vector_access.h"

namespace gfxsim::sim {

/// What an atomic puts in memory, given what was there and the instruction's one or two values.
using Update = uint64_t(uint64_t old, uint64_t value, uint64_t second);

/// By MemoryAccess::update. Null if there is none.
Update* find_update(std::string_view name);

struct Atomic {
  VectorAccess access;
  Update* update;
  Slot second;
  std::optional<Slot> result;
};

/// Each active lane in turn, from the lowest.
void perform(Wave& wave, const Atomic& atomic);

}  // namespace gfxsim::sim
