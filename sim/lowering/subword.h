#pragma once

#include <cstdint>

#include "sim/lowering/builder.h"

/// Bytes, halves and other fields of a register.
namespace gfxsim::sim {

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

inline Slot extract(Builder& b, Slot from, Subword part, bool sign_extend = false) {
  if (part.width == 32) return from;
  if (part.offset + part.width == 32) {
    return b.apply(sign_extend ? "v_ashrrev_i32" : "v_lshrrev_b32",
                   {b.constant_row(part.offset), from});
  }
  return b.apply(sign_extend ? "v_bfe_i32" : "v_bfe_u32",
                 {from, b.constant_row(part.offset), b.constant_row(part.width)});
}

/// `into`, with the low bits of `value` in place of `part`.
inline Slot insert(Builder& b, Slot into, Subword part, Slot value) {
  return b.apply("insert_field",
                 SlotList{into, value, b.constant_row(part.offset)}.add_immediate(part.mask()));
}

}  // namespace gfxsim::sim
