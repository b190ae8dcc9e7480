#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include "sim/semantics/backend/chosen.h"

/// Truth values and integers, each standing for one lane or for many. They behave as C++'s do, but
/// overflow wraps, a shift by the width or more shifts everything out, and `select` replaces `?:`.
namespace gfxsim::sim::GFXSIM_BACKEND {

using primitive::Word;

struct Bit {
  Word word;

  explicit Bit(Word truth) : word(truth) {}
  Bit(std::same_as<bool> auto value) : word(primitive::splat(value ? ~0U : 0U)) {}

  friend Bit operator&&(Bit a, Bit b) { return Bit(primitive::bit_and(a.word, b.word)); }
  friend Bit operator||(Bit a, Bit b) { return Bit(primitive::bit_or(a.word, b.word)); }
  friend Bit operator!=(Bit a, Bit b) { return Bit(primitive::bit_xor(a.word, b.word)); }
  friend Bit operator!(Bit a) { return a != true; }
};

inline Bit select(Bit c, Bit a, Bit b) { return Bit(primitive::blend(c.word, a.word, b.word)); }

template <bool kSigned>
struct Int32 {
  static constexpr unsigned kBits = 32;
  using Count = Int32<false>;

  Word word;

  static Int32 of(Word bits) { return Int32(bits, 0); }
  Int32(std::integral auto value) : word(primitive::splat(static_cast<uint32_t>(value))) {}
  explicit Int32(Int32<!kSigned> other) : word(other.word) {}
  explicit Int32(Bit bit) : word(primitive::subtract(primitive::splat(0), bit.word)) {}

  friend Int32 operator+(Int32 a, Int32 b) { return of(primitive::add(a.word, b.word)); }
  friend Int32 operator-(Int32 a, Int32 b) { return of(primitive::subtract(a.word, b.word)); }
  friend Int32 operator*(Int32 a, Int32 b) { return of(primitive::multiply(a.word, b.word)); }
  friend Int32 operator&(Int32 a, Int32 b) { return of(primitive::bit_and(a.word, b.word)); }
  friend Int32 operator|(Int32 a, Int32 b) { return of(primitive::bit_or(a.word, b.word)); }
  friend Int32 operator^(Int32 a, Int32 b) { return of(primitive::bit_xor(a.word, b.word)); }
  friend Int32 operator-(Int32 a) { return 0 - a; }
  friend Int32 operator~(Int32 a) { return a ^ -1; }

  Int32 operator<<(Count n) const { return of(primitive::shift_left(word, n.word)); }
  Int32 operator>>(Count n) const {
    return of(kSigned ? primitive::shift_right_signed(word, n.word)
                      : primitive::shift_right(word, n.word));
  }

  friend Int32 min(Int32 a, Int32 b) {
    return of(kSigned ? primitive::min_signed(a.word, b.word)
                      : primitive::min_unsigned(a.word, b.word));
  }
  friend Int32 max(Int32 a, Int32 b) {
    return of(kSigned ? primitive::max_signed(a.word, b.word)
                      : primitive::max_unsigned(a.word, b.word));
  }
  friend Int32 select(Bit c, Int32 a, Int32 b) {
    return of(primitive::blend(c.word, a.word, b.word));
  }

  friend Bit operator==(Int32 a, Int32 b) { return Bit(primitive::equal(a.word, b.word)); }
  friend Bit operator!=(Int32 a, Int32 b) { return !(a == b); }
  friend Bit operator<(Int32 a, Int32 b) {
    return kSigned ? Bit(primitive::less_signed(a.word, b.word)) : !(b <= a);
  }
  friend Bit operator<=(Int32 a, Int32 b) { return kSigned ? !(b < a) : min(a, b) == a; }
  friend Bit operator>(Int32 a, Int32 b) { return b < a; }
  friend Bit operator>=(Int32 a, Int32 b) { return b <= a; }

 private:
  Int32(Word bits, int /*is not a literal*/) : word(bits) {}
};

using U32 = Int32<false>;
using I32 = Int32<true>;

/// A 16-bit operand, extended. Arithmetic on it is 32 bits wide, as in C++.
template <bool kSigned>
struct Int16 : Int32<kSigned> {
  static constexpr unsigned kBits = 16;
  static constexpr int kLeast = kSigned ? -0x8000 : 0;
  static constexpr int kGreatest = kSigned ? 0x7fff : 0xffff;

  template <bool kOther>
  explicit Int16(Int32<kOther> value)
      : Int32<kSigned>(kSigned ? Int32<kSigned>(value) << 16 >> 16
                               : Int32<kSigned>(value) & 0xffff) {}
};

using U16 = Int16<false>;
using I16 = Int16<true>;

inline U32 mul_high(U32 a, U32 b) { return U32::of(primitive::multiply_high(a.word, b.word)); }
inline I32 mul_high(I32 a, I32 b) {
  return I32(mul_high(U32(a), U32(b))) - (a >> 31 & b) - (b >> 31 & a);
}

template <bool kSigned>
struct Int64 {
  static constexpr unsigned kBits = 64;
  using High = Int32<kSigned>;

  U32 low;
  High high;

  Int64(U32 low_word, High high_word) : low(low_word), high(high_word) {}
  template <std::integral T>
  Int64(T value) : low(value), high(static_cast<uint64_t>(value) >> 32) {}
  explicit Int64(High value) : low(value), high(kSigned ? value >> 31 : High(0)) {}
  explicit Int64(Int64<!kSigned> other) : low(other.low), high(other.high) {}

  friend Int64 operator+(Int64 a, Int64 b) {
    const U32 sum = a.low + b.low;
    return {sum, a.high + b.high + High(sum < a.low)};
  }
  friend Int64 operator-(Int64 a, Int64 b) {
    return {a.low - b.low, a.high - b.high - High(a.low < b.low)};
  }
  friend Int64 operator*(Int64 a, Int64 b) {
    const U32 cross = a.low * U32(b.high) + U32(a.high) * b.low;
    return {a.low * b.low, High(mul_high(a.low, b.low) + cross)};
  }
  friend Int64 operator&(Int64 a, Int64 b) { return {a.low & b.low, a.high & b.high}; }
  friend Int64 operator|(Int64 a, Int64 b) { return {a.low | b.low, a.high | b.high}; }
  friend Int64 operator^(Int64 a, Int64 b) { return {a.low ^ b.low, a.high ^ b.high}; }
  friend Int64 operator~(Int64 a) { return {~a.low, ~a.high}; }

  // A count that is negative wraps, and so shifts everything out.
  Int64 operator<<(U32 n) const {
    return {low << n, high << n | High(low >> (32 - n) | low << (n - 32))};
  }
  Int64 operator>>(U32 n) const {
    const U32 beyond = kSigned ? select(n > 32, U32(high >> (n - 32)), 0) : U32(high >> (n - 32));
    return {low >> n | U32(high) << (32 - n) | beyond, high >> n};
  }

  friend Int64 select(Bit c, Int64 a, Int64 b) {
    return {select(c, a.low, b.low), select(c, a.high, b.high)};
  }
  friend Int64 min(Int64 a, Int64 b) { return select(a < b, a, b); }
  friend Int64 max(Int64 a, Int64 b) { return select(a < b, b, a); }

  friend Bit operator==(Int64 a, Int64 b) { return a.low == b.low && a.high == b.high; }
  friend Bit operator!=(Int64 a, Int64 b) { return !(a == b); }
  friend Bit operator<(Int64 a, Int64 b) {
    return select(a.high == b.high, a.low < b.low, a.high < b.high);
  }
  friend Bit operator<=(Int64 a, Int64 b) { return !(b < a); }
  friend Bit operator>(Int64 a, Int64 b) { return b < a; }
  friend Bit operator>=(Int64 a, Int64 b) { return !(a < b); }
};

using U64 = Int64<false>;
using I64 = Int64<true>;

template <bool kSigned>
Int64<kSigned> mul_wide(Int32<kSigned> a, Int32<kSigned> b) {
  return {U32(a * b), mul_high(a, b)};
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
