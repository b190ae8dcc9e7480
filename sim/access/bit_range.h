#pragma once

#include <cstdint>

namespace gfxsim::sim {

/// Bits `high` to `low` of a descriptor, as the manuals number them. They lie in at most two words.
constexpr uint64_t bit_range(const uint32_t* words, unsigned high, unsigned low) {
  const uint64_t upper = high / 32 == low / 32 ? 0 : words[high / 32];
  return (upper << 32 | words[low / 32]) >> low % 32 & ((uint64_t{2} << (high - low)) - 1);
}

}  // namespace gfxsim::sim
