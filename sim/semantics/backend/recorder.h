#pragma once

#include <cstdint>
#include <type_traits>

#include "sim/semantics/recording.h"

/// The primitives as entries in a Recording. They compute nothing.
namespace gfxsim::sim::recorder::primitive {

struct Word {
  Recording::Value value;
};
struct Wide {
  Recording::Value value;
};
struct Row {
  uint32_t slot;
};

inline Word leaf(Primitive primitive, uint32_t immediate) {
  return {Recording::append({.primitive = primitive, .immediate = immediate})};
}
inline Word splat(uint32_t value) { return leaf(Primitive::splat, value); }
inline Word read_lanes(Row row, Word lane) {
  return {Recording::append({Primitive::read_lanes, 1, {lane.value}, row.slot})};
}

/// Without a `Result`, it has the type of its first source.
template <Primitive kPrimitive, class Result = void>
struct Recorded {
  template <class First, class... More>
  std::conditional_t<std::is_void_v<Result>, First, Result> operator()(First first,
                                                                       More... more) const {
    return {Recording::append({kPrimitive, 1 + sizeof...(more), {first.value, more.value...}})};
  }
};

inline constexpr Recorded<Primitive::blend> blend;
inline constexpr Recorded<Primitive::add> add;
inline constexpr Recorded<Primitive::subtract> subtract;
inline constexpr Recorded<Primitive::multiply> multiply;
inline constexpr Recorded<Primitive::multiply_high> multiply_high;
inline constexpr Recorded<Primitive::bit_and> bit_and;
inline constexpr Recorded<Primitive::bit_or> bit_or;
inline constexpr Recorded<Primitive::bit_xor> bit_xor;
inline constexpr Recorded<Primitive::shift_left> shift_left;
inline constexpr Recorded<Primitive::shift_right> shift_right;
inline constexpr Recorded<Primitive::shift_right_signed> shift_right_signed;
inline constexpr Recorded<Primitive::equal> equal;
inline constexpr Recorded<Primitive::less_signed> less_signed;
inline constexpr Recorded<Primitive::min_signed> min_signed;
inline constexpr Recorded<Primitive::max_signed> max_signed;
inline constexpr Recorded<Primitive::min_unsigned> min_unsigned;
inline constexpr Recorded<Primitive::max_unsigned> max_unsigned;
inline constexpr Recorded<Primitive::float_add> float_add;
inline constexpr Recorded<Primitive::float_multiply> float_multiply;
inline constexpr Recorded<Primitive::float_divide> float_divide;
inline constexpr Recorded<Primitive::float_fma> float_fma;
inline constexpr Recorded<Primitive::float_sqrt> float_sqrt;
inline constexpr Recorded<Primitive::float_less, Word> float_less;
inline constexpr Recorded<Primitive::float_less_equal, Word> float_less_equal;
inline constexpr Recorded<Primitive::float_equal, Word> float_equal;
inline constexpr Recorded<Primitive::round_nearest> round_nearest;
inline constexpr Recorded<Primitive::round_down> round_down;
inline constexpr Recorded<Primitive::round_up> round_up;
inline constexpr Recorded<Primitive::round_toward_zero> round_toward_zero;
inline constexpr Recorded<Primitive::join, Wide> join;
inline constexpr Recorded<Primitive::low_word, Word> low_word;
inline constexpr Recorded<Primitive::high_word, Word> high_word;
inline constexpr Recorded<Primitive::i32_to_f32> i32_to_f32;
inline constexpr Recorded<Primitive::f32_to_i32> f32_to_i32;
inline constexpr Recorded<Primitive::f16_to_f32> f16_to_f32;
inline constexpr Recorded<Primitive::f32_to_f16> f32_to_f16;
inline constexpr Recorded<Primitive::f32_to_f64, Wide> f32_to_f64;
inline constexpr Recorded<Primitive::f64_to_f32, Word> f64_to_f32;
inline constexpr Recorded<Primitive::i32_to_f64, Wide> i32_to_f64;
inline constexpr Recorded<Primitive::f64_to_i32, Word> f64_to_i32;

}  // namespace gfxsim::sim::recorder::primitive
