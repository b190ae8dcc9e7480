#include "tests/sim/arithmetic/numbers.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace gfxsim::test {
namespace {

uint64_t ones(int count) { return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

uint64_t draw_bits(int count, std::mt19937_64& random) {
  const uint64_t any = random();
  const uint64_t run = ones(static_cast<int>(random() % count));
  const uint64_t place = random() % count;
  const uint64_t patterns[] = {0, 1, run + 1, run << place, any << place, any & run, any, ~any};
  const uint64_t pattern = patterns[random() % std::size(patterns)];
  return (random() % 4 == 0 ? ~pattern : pattern) & ones(count);
}

}  // namespace

Number NumberType::value_of(uint64_t pattern) const {
  pattern &= ones(bits);
  const bool negative = pattern >> (bits - 1) != 0;
  if (kind != real)
    return pattern - (kind == signed_integer && negative ? std::ldexp(1.0L, bits) : 0);

  const auto field = static_cast<int>((pattern & ones(bits - 1)) >> fraction_bits);
  const uint64_t fraction = pattern & ones(fraction_bits);
  const Number significand = fraction + (field == 0 ? 0 : ones(fraction_bits) + 1);
  Number size = std::ldexp(significand, std::max(field, 1) - bias() - fraction_bits);
  if (field == 2 * bias() + 1) size = fraction == 0 ? INFINITY : NAN;
  return negative ? -size : size;
}

Number NumberType::flushed(Number value) const {
  const bool denormal = kind == real && std::abs(value) < std::ldexp(1.0L, 1 - bias());
  return denormal ? std::copysign(0.0L, value) : value;
}

Number NumberType::last_place(Number value) const {
  return std::ldexp(1.0L, std::max(std::ilogb(value), 1 - bias()) - fraction_bits);
}

uint64_t NumberType::draw(std::mt19937_64& random) const {
  if (kind != real) return random() % 3 == 0 ? random() % 4400 - 2200 : draw_bits(bits, random);
  const int special = 2 * bias() + 1;
  const auto around = [&](int centre, int reach) {
    return std::clamp(centre - reach + static_cast<int>(random() % (2 * reach + 1)), 0, special);
  };
  const int fields[] = {around(0, 2),
                        around(special - 1, 1),
                        around(bias(), 2),
                        around(bias(), fraction_bits + 12),
                        around(bias() / 2, fraction_bits / 2),
                        around(bias(), std::min(bias(), 160)),
                        around(bias(), bias())};
  const uint64_t field = fields[random() % std::size(fields)];
  const uint64_t negative = random() % 2;
  return negative << (bits - 1) | field << fraction_bits | draw_bits(fraction_bits, random);
}

bool same(Number a, Number b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

int scale(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr n, mpfr_rnd_t way) {
  return mpfr_mul_2si(result, a, std::clamp(mpfr_get_si(n, way), -9999L, 9999L), way);
}

Number correctly_rounded(const NumberType& type, sim::Rounding rounding, Reference function,
                         Number a, Number b, Number c) {
  constexpr mpfr_rnd_t kWays[] = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
  const mpfr_rnd_t way = kWays[static_cast<unsigned>(rounding)];
  Mpfr result(0, type.fraction_bits + 1);
  const int error = function(result.get(), Mpfr(a).get(), Mpfr(b).get(), Mpfr(c).get(), way);

  // MPFR's exponents are those of a significand from 0.5 to 1.
  const mpfr_exp_t least = mpfr_get_emin();
  const mpfr_exp_t greatest = mpfr_get_emax();
  mpfr_set_emin(2 - type.bias() - type.fraction_bits);
  mpfr_set_emax(type.bias() + 1);
  mpfr_subnormalize(result.get(), mpfr_check_range(result.get(), error, way), way);
  mpfr_set_emin(least);
  mpfr_set_emax(greatest);
  return result.number();
}

}  // namespace gfxsim::test
