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

/// Each active lane in turn, from the lowest. This is the general way, which reports any fault.
void update_lane_by_lane(Wave& wave, const Atomic& atomic);

/// The same, for lanes that are known to be aligned, at `offsets` in one region or in LDS.
void update_in_window(Wave& wave, const Atomic& atomic, std::byte* host, const uint32_t* offsets);

}  // namespace gfxsim::sim
