#pragma once

#include "sim/lowering/builder.h"
#include "sim/state/subword.h"

/// Bytes, halves and other fields of a register.
namespace gfxsim::sim {

inline Slot extract(Builder& b, Slot from, Subword part, bool sign_extend = false) {
  if (part.width == 32) return from;
  if (part.offset + part.width == 32) {
    return b.apply(sign_extend ? "v_ashrrev_i32" : "v_lshrrev_b32",
                   {b.constant_row(part.offset), from});
  }
  return b.apply(sign_extend ? "v_bfe_i32" : "v_bfe_u32",
                 {from, b.constant_row(part.offset), b.constant_row(part.width)});
}

/// Sets a field of a scalar to the low bits of another.
inline void set_field(Builder& b, Slot scalar, Subword field, ir::Use value) {
  b.call({{value, ir::scalars(scalar)}, {ir::scalars(scalar)}},
         [=](Wave& wave) { field.set(wave.frame[scalar], wave.frame[value.first]); });
}

/// `into`, with the low bits of `value` in place of `part`.
inline Slot insert(Builder& b, Slot into, Subword part, Slot value) {
  return b.apply("insert_field",
                 SlotList{into, value, b.constant_row(part.offset)}.add_immediate(part.mask()));
}

}  // namespace gfxsim::sim
