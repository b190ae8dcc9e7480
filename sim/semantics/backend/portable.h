#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

/// The primitives in plain C++, one lane at a time. A truth value is all ones or zero.
namespace gfxsim::sim::portable::primitive {

using Word = uint32_t;
using Wide = uint64_t;
using Row = const uint32_t*;

inline Word splat(uint32_t value) { return value; }
inline Word read_lanes(Row row, Word lane) { return row[lane]; }
inline Word blend(Word truth, Word a, Word b) { return truth != 0 ? a : b; }
inline Word truth(bool condition) { return condition ? ~0U : 0U; }

inline Word add(Word a, Word b) { return a + b; }
inline Word subtract(Word a, Word b) { return a - b; }
inline Word multiply(Word a, Word b) { return a * b; }
inline Word multiply_high(Word a, Word b) { return Wide{a} * b >> 32; }
inline Word bit_and(Word a, Word b) { return a & b; }
inline Word bit_or(Word a, Word b) { return a | b; }
inline Word bit_xor(Word a, Word b) { return a ^ b; }
inline Word shift_left(Word a, Word count) { return count < 32 ? a << count : 0; }
inline Word shift_right(Word a, Word count) { return count < 32 ? a >> count : 0; }
inline Word shift_right_signed(Word a, Word count) { return int32_t(a) >> std::min(count, 31U); }
inline Word equal(Word a, Word b) { return truth(a == b); }
inline Word less_signed(Word a, Word b) { return truth(int32_t(a) < int32_t(b)); }
inline Word min_signed(Word a, Word b) { return std::min(int32_t(a), int32_t(b)); }
inline Word max_signed(Word a, Word b) { return std::max(int32_t(a), int32_t(b)); }
inline Word min_unsigned(Word a, Word b) { return std::min(a, b); }
inline Word max_unsigned(Word a, Word b) { return std::max(a, b); }

inline Wide join(Word low, Word high) { return low | Wide{high} << 32; }
inline Word low_word(Wide a) { return static_cast<Word>(a); }
inline Word high_word(Wide a) { return a >> 32; }

inline float real(Word bits) { return std::bit_cast<float>(bits); }
inline double real(Wide bits) { return std::bit_cast<double>(bits); }

/// The bits of a result. Hosts and compilers disagree on NaNs, so we choose as AMD does: the first
/// NaN among the sources, made quiet, or else the negative quiet NaN.
template <class Real, class Bits, std::same_as<Bits>... More>
Bits result_of(Real result, Bits first, More... more) {
  if (!std::isnan(result)) [[likely]] {
    return std::bit_cast<Bits>(result);
  }
  constexpr Bits kQuiet = Bits{1} << (std::numeric_limits<Real>::digits - 2);
  for (const Bits source : {first, more...}) {
    if (std::isnan(real(source))) return source | kQuiet;
  }
  return ~(kQuiet - 1);
}

auto float_add(auto a, auto b) { return result_of(real(a) + real(b), a, b); }
auto float_multiply(auto a, auto b) { return result_of(real(a) * real(b), a, b); }
auto float_divide(auto a, auto b) { return result_of(real(a) / real(b), a, b); }
auto float_fma(auto a, auto b, auto c) {
  return result_of(std::fma(real(a), real(b), real(c)), a, b, c);
}
auto float_sqrt(auto a) { return result_of(std::sqrt(real(a)), a); }
Word float_less(auto a, auto b) { return truth(real(a) < real(b)); }
Word float_less_equal(auto a, auto b) { return truth(real(a) <= real(b)); }
Word float_equal(auto a, auto b) { return truth(real(a) == real(b)); }
auto round_nearest(auto a) {
  const auto x = real(a);
  const bool tie = std::abs(x - std::trunc(x)) == 0.5;
  return result_of(tie ? 2 * std::round(x / 2) : std::round(x), a);
}
auto round_down(auto a) { return result_of(std::floor(real(a)), a); }
auto round_up(auto a) { return result_of(std::ceil(real(a)), a); }
auto round_toward_zero(auto a) { return result_of(std::trunc(real(a)), a); }

/// Toward zero. What does not fit becomes the most negative integer.
inline Word f64_to_i32(Wide a) {
  return std::abs(real(a)) < 0x1p31 ? static_cast<int32_t>(real(a)) : 0x8000'0000;
}
inline Wide i32_to_f64(Word a) { return std::bit_cast<Wide>(static_cast<double>(int32_t(a))); }
inline Word i32_to_f32(Word a) { return std::bit_cast<Word>(static_cast<float>(int32_t(a))); }
inline Wide f32_to_f64(Word a) { return std::bit_cast<Wide>(static_cast<double>(real(a))); }
inline Word f64_to_f32(Wide a) { return std::bit_cast<Word>(static_cast<float>(real(a))); }
inline Word f32_to_i32(Word a) { return f64_to_i32(f32_to_f64(a)); }

/// An f16 is the low half of a word whose upper half is zero.
inline Word f16_to_f32(Word a) {
  const Word sign = (a & 0x8000) << 16;
  const Word magnitude = a & 0x7fff;
  if (magnitude > 0x7c00) return sign | 0x7fc0'0000 | magnitude << 13;
  if (magnitude == 0x7c00) return sign | 0x7f80'0000;
  if (magnitude < 0x400)
    return sign | std::bit_cast<Word>(static_cast<float>(magnitude) * 0x1p-24F);
  return sign | ((magnitude << 13) + ((127 - 15) << 23));
}

inline Word f32_to_f16(Word a) {
  const Word sign = a >> 16 & 0x8000;
  const Word magnitude = a & 0x7fff'ffff;
  if (magnitude > 0x7f80'0000) return sign | 0x7e00 | (magnitude >> 13 & 0x3ff);
  if (magnitude == 0x7f80'0000) return sign | 0x7c00;

  // Adding a number whose last place is the f16's lets the host round, in whatever mode it is in.
  const Word exponent = std::clamp(magnitude >> 23, 127U - 14, 127U + 15);
  const Word shifter = sign << 16 | (exponent + 13) << 23;
  const Word overflowing = sign << 16 | std::bit_cast<Word>(65535.0F);
  const Word value = std::abs(real(a)) < 65535 ? a : overflowing;
  return sign | (((exponent - (127 - 14)) << 10) + (float_add(value, shifter) - shifter));
}

// The interpreter's view of a register: a strip of lanes at a time.

inline constexpr unsigned kStripLanes = 1;

inline Word load(const void* lanes) {
  Word word;
  std::memcpy(&word, lanes, sizeof word);
  return word;
}
inline void store(void* lanes, Word word) { std::memcpy(lanes, &word, sizeof word); }
inline Word gather(const std::byte* base, const uint32_t* offsets) { return load(base + *offsets); }

/// From the bits of a lane mask, starting at bit `lane`, to truth values, and back.
inline Word expand_mask(uint32_t mask, unsigned lane) { return truth((mask >> lane & 1) != 0); }
inline uint32_t compress_mask(Word truth) { return truth & 1; }

}  // namespace gfxsim::sim::portable::primitive
