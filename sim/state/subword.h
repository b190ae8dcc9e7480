#pragma once

#include <cstdint>

namespace gfxsim::sim {

/// A byte, a half or another field of a register.
struct Subword {
  unsigned offset;
  unsigned width;

  static constexpr Subword half(bool high) { return {high ? 16U : 0U, 16}; }

  /// From one of SDWA's selects: four bytes, two halves, the whole.
  static constexpr Subword selected(unsigned select) {
    if (select < 4) return {8 * select, 8};
    return select < 6 ? half(select == 5) : Subword{0, 32};
  }

  uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width) - 1) << offset; }
  uint32_t get(uint32_t word) const { return (word & mask()) >> offset; }
  void set(uint32_t& word, uint32_t value) const {
    word = (word & ~mask()) | (value << offset & mask());
  }
};

}  // namespace gfxsim::sim
