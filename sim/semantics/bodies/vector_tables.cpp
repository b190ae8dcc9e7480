#include "sim/semantics/define.h"
#include "sim/semantics/vocabulary/words.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// Operations that look values up in a table.

// Any function of three bits

using TruthTable = FieldValue<isa::Field::bitop3>;

/// For each bit, the entry of the table that the three sources index, the first most significantly.
U32 by_truth_table(U32 a, U32 b, U32 c, U32 table) {
  const auto entry = [&](unsigned i) { return -(table >> i & 1); };
  const auto choose = [](U32 bits, U32 set, U32 clear) { return clear ^ (bits & (set ^ clear)); };
  const auto by_c = [&](unsigned i) { return choose(c, entry(i + 1), entry(i)); };
  const auto by_b = [&](unsigned i) { return choose(b, by_c(i + 2), by_c(i)); };
  return choose(a, by_b(4), by_b(0));
}

OP(v_bitop3_b32) = [](U32 a, U32 b, U32 c, TruthTable table) {
  return by_truth_table(a, b, c, table);
};
OP(v_bitop3_b16, keeps_other_half) = [](U16 a, U16 b, U16 c, TruthTable table) {
  return U16(by_truth_table(a, b, c, table));
};
OP(v_bitop2_b32) = [](U32 a, U32 b, TruthTable table) { return by_truth_table(a, b, 0, table); };

// Sixteen entries for sixteen indices

/// Each 4-bit index is replaced by an entry of `kWidth` bits from the 128 of `high` and `low`.
template <unsigned kWidth>
Words<kWidth / 2> look_up(U64 high, U64 low, U64 indices) {
  auto words = make_words<kWidth / 2>([](unsigned /*word*/) { return U32(0); });
  for (unsigned i = 0; i < 16; ++i) {
    const U32 from = ((indices >> 4 * i).low & 15) * kWidth;
    const U64 moved = select(from < 64, low >> from | high << (64 - from), high >> (from - 64));
    const U32 entry = moved.low & low_bits(kWidth);
    const unsigned word = kWidth * i / 32;
    const unsigned bit = kWidth * i % 32;
    words[word] = words[word] | entry << bit;
    if (bit + kWidth > 32) words[word + 1] = entry >> (32 - bit);
  }
  return words;
}

OP(v_perm_pk16_b4_u4) = [](U32 high, U32 low, U64 at) { return look_up<4>(0, {low, high}, at); };
OP(v_perm_pk16_b6_u4) = [](U32 high, U64 low, U64 at) { return look_up<6>(U64(high), low, at); };
OP(v_perm_pk16_b8_u4) = [](U64 high, U64 low, U64 at) { return look_up<8>(high, low, at); };

// Argument reduction

/// The first 1201 bits of 2/pi, which is as many as the hardware has.
constexpr uint32_t kTwoOverPi[] = {
    0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab, 0xdebbc561,
    0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, 0xe88235f5, 0x2ebb4484,
    0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, 0x1ff897ff, 0xde05980f,
    0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b,
    0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b0000};

/// The 53 bits of 2/pi that follow the first `skipped`.
U64 segment_of_two_over_pi(U32 skipped) {
  const auto word = [&](unsigned after_first) {
    const U32 index = (skipped >> 5) + after_first;
    U32 found = 0;
    for (unsigned i = 0; i < std::size(kTwoOverPi); ++i) {
      found = select(index == i, kTwoOverPi[i], found);
    }
    return found;
  };
  const U32 shift = skipped & 31;
  return (U64(word(1), word(0)) << shift | U64(word(2) >> (32 - shift))) >> (64 - 53);
}

/// It skips the bits that would only add whole turns to the product with `a`.
OP(v_trig_preop_f64, keeps_input_denormals) = [](F64 a, U32 segment) {
  const I32 skipped = I32(segment & 31) * 53 + max(exponent(a) - 1077, 0);
  const I32 scale = select(exponent(a) >= 1968, I32(128), 0) - 53 - skipped;

  // Dropping what no denormal could hold rounds toward zero, and makes the rest exact.
  const U32 lost(max(-1074 - scale, 0));
  const U64 bits = segment_of_two_over_pi(U32(skipped)) >> lost << lost;
  return ldexp(fma(to_f64(bits.high), 0x1p32, to_f64(bits.low)), scale);
};

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
