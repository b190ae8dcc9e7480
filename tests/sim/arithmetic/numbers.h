#pragma once

#include <cstdint>
#include <random>

#include <mpfr.h>

#include "sim/state/mode.h"

/// The values that bit patterns stand for, and their rounding by MPFR.
namespace gfxsim::test {

/// Holds every value of every type below.
using Number = long double;

struct NumberType {
  enum Kind : uint8_t { real, signed_integer, unsigned_integer };

  Kind kind;
  int bits;
  int fraction_bits = 0;

  int bias() const { return (1 << (bits - fraction_bits - 2)) - 1; }
  sim::Precision controls() const {
    return bits == 32 ? sim::Precision::single : sim::Precision::half_or_double;
  }

  /// Bits beyond the type's are ignored.
  Number value_of(uint64_t pattern) const;

  /// A denormal becomes a zero of its sign.
  Number flushed(Number value) const;

  /// The gap between the numbers on either side of `value`.
  Number last_place(Number value) const;

  /// Often at an end of the range, or with few bits set or clear, which makes for ties.
  uint64_t draw(std::mt19937_64& random) const;
};

inline constexpr NumberType kF16{NumberType::real, 16, 10};
inline constexpr NumberType kF32{NumberType::real, 32, 23};
inline constexpr NumberType kF64{NumberType::real, 64, 52};
inline constexpr NumberType kI16{NumberType::signed_integer, 16};
inline constexpr NumberType kI32{NumberType::signed_integer, 32};
inline constexpr NumberType kU16{NumberType::unsigned_integer, 16};
inline constexpr NumberType kU32{NumberType::unsigned_integer, 32};

/// Zeros differ by sign, and all NaNs are alike.
bool same(Number a, Number b);

class Mpfr {
 public:
  explicit Mpfr(Number value = 0, mpfr_prec_t precision = 64) {
    mpfr_init2(value_, precision);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  Mpfr(const Mpfr&) = delete;
  Mpfr& operator=(const Mpfr&) = delete;
  ~Mpfr() { mpfr_clear(value_); }

  mpfr_ptr get() { return value_; }
  Number number() const { return mpfr_get_ld(value_, MPFR_RNDN); }

 private:
  mpfr_t value_;
};

/// An MPFR function of up to three sources. It returns the sign of its rounding error.
using Reference = int (*)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c, mpfr_rnd_t);

template <auto kFunction>
int unary(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr /*b*/, mpfr_srcptr /*c*/, mpfr_rnd_t way) {
  return kFunction(result, a, way);
}
template <auto kFunction>
int binary(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr /*c*/, mpfr_rnd_t way) {
  return kFunction(result, a, b, way);
}

/// `a` times 2 to the `n`.
int scale(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr n, mpfr_rnd_t way);

/// The exact result, rounded once to `type` with its overflow and its denormals.
Number correctly_rounded(const NumberType& type, sim::Rounding rounding, Reference function,
                         Number a, Number b = 0, Number c = 0);

}  // namespace gfxsim::test
