#pragma once

#include <cstdint>

namespace gfxsim::sim {

constexpr uint64_t divide_up(uint64_t value, uint64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return divide_up(value, alignment) * alignment;
}

}  // namespace gfxsim::sim
