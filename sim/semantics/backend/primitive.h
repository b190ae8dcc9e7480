#pragma once

#include <cstdint>

namespace gfxsim::sim {

/// All that a back end must provide; the vocabulary is built from these. portable.h defines what
/// each means, and the others give the same bits.
enum class Primitive : uint8_t {
  // Only in recordings, where they stand for a body's parameters.
  input,
  input_bit,
  input_uniform,
  input_immediate,
  input_table,

  splat,
  read_lanes,
  blend,
  add,
  subtract,
  multiply,
  multiply_high,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  shift_right_signed,
  equal,
  less_signed,
  min_signed,
  max_signed,
  min_unsigned,
  max_unsigned,

  // On a Word these are f32 operations, and on a Wide f64 ones.
  float_add,
  float_multiply,
  float_divide,
  float_fma,
  float_sqrt,
  float_less,
  float_less_equal,
  float_equal,
  round_nearest,
  round_down,
  round_up,
  round_toward_zero,

  join,
  low_word,
  high_word,
  i32_to_f32,
  f32_to_i32,
  f16_to_f32,
  f32_to_f16,
  f32_to_f64,
  f64_to_f32,
  i32_to_f64,
  f64_to_i32,
};

}  // namespace gfxsim::sim
