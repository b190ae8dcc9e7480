#include "sim/semantics/define.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

/// A result, and whether it is not zero, which is what most operations put in SCC.
template <class T>
auto tested(T result) {
  return results(result, result != 0);
}

// Moves

SCALAR_OP(s_mov_b32) = [](U32 a) { return a; };
SCALAR_OP(s_mov_b64) = [](U64 a) { return a; };
SCALAR_OP(s_movk_i32) = s_mov_b32;
SCALAR_OP(s_cmov_b32) = [](U32 a, Old<U32> old, Bit scc) { return select(scc, a, old); };
SCALAR_OP(s_cmov_b64) = [](U64 a, Old<U64> old, Bit scc) { return select(scc, a, old); };
SCALAR_OP(s_cmovk_i32) = s_cmov_b32;
SCALAR_OP(s_cselect_b32) = [](U32 a, U32 b, Bit scc) { return select(scc, a, b); };
SCALAR_OP(s_cselect_b64) = [](U64 a, U64 b, Bit scc) { return select(scc, a, b); };
SCALAR_OP(s_sext_i32_i8) = [](I32 a) { return a << 24 >> 24; };
SCALAR_OP(s_sext_i32_i16) = [](I32 a) { return a << 16 >> 16; };
SCALAR_OP(s_pack_ll_b32_b16) = [](U32 a, U32 b) { return pack_halves(a, b); };
SCALAR_OP(s_pack_lh_b32_b16) = [](U32 a, U32 b) { return pack_halves(a, b >> 16); };
SCALAR_OP(s_pack_hl_b32_b16) = [](U32 a, U32 b) { return pack_halves(a >> 16, b); };
SCALAR_OP(s_pack_hh_b32_b16) = [](U32 a, U32 b) { return pack_halves(a >> 16, b >> 16); };

// Arithmetic

template <int kShift>
constexpr auto kShiftAdd = [](U32 a, U32 b) {
  const U64 sum = (U64(a) << kShift) + U64(b);
  return results(sum.low, sum.high != 0);
};

SCALAR_OP(s_add_u32) = [](U32 a, U32 b) { return results(a + b, a + b < a); };
SCALAR_OP(s_sub_u32) = [](U32 a, U32 b) { return results(a - b, a < b); };
SCALAR_OP(s_addc_u32) = [](U32 a, U32 b, Bit carry) { return add_with_carry(a, b, carry); };
SCALAR_OP(s_subb_u32) = [](U32 a, U32 b, Bit borrow) { return subtract_with_borrow(a, b, borrow); };
SCALAR_OP(s_add_i32) = [](I32 a, I32 b) { return results(a + b, signed_add_overflows(a, b)); };
SCALAR_OP(s_sub_i32) = [](I32 a, I32 b) { return results(a - b, signed_subtract_overflows(a, b)); };
SCALAR_OP(s_addk_i32) = s_add_i32;
SCALAR_OP(s_add_nc_u64) = [](U64 a, U64 b) { return a + b; };
SCALAR_OP(s_sub_nc_u64) = [](U64 a, U64 b) { return a - b; };
SCALAR_OP(s_lshl1_add_u32) = kShiftAdd<1>;
SCALAR_OP(s_lshl2_add_u32) = kShiftAdd<2>;
SCALAR_OP(s_lshl3_add_u32) = kShiftAdd<3>;
SCALAR_OP(s_lshl4_add_u32) = kShiftAdd<4>;
SCALAR_OP(s_mul_i32) = [](I32 a, I32 b) { return a * b; };
SCALAR_OP(s_mulk_i32) = s_mul_i32;
SCALAR_OP(s_mul_hi_u32) = [](U32 a, U32 b) { return mul_high(a, b); };
SCALAR_OP(s_mul_hi_i32) = [](I32 a, I32 b) { return mul_high(a, b); };
SCALAR_OP(s_mul_u64) = [](U64 a, U64 b) { return a * b; };
SCALAR_OP(s_abs_i32) = [](I32 a) { return tested(abs(a)); };
SCALAR_OP(s_absdiff_i32) = [](I32 a, I32 b) { return tested(abs(a - b)); };
SCALAR_OP(s_min_i32) = [](I32 a, I32 b) { return results(min(a, b), a < b); };
SCALAR_OP(s_min_u32) = [](U32 a, U32 b) { return results(min(a, b), a < b); };
SCALAR_OP(s_max_i32) = [](I32 a, I32 b) { return results(max(a, b), a >= b); };
SCALAR_OP(s_max_u32) = [](U32 a, U32 b) { return results(max(a, b), a >= b); };

// Logic. The forms that update EXEC take it as their second source.

#define LOGIC(name, value)                                                \
  SCALAR_OP(s_##name##_b32) = [](U32 a, U32 b) { return tested(value); }; \
  SCALAR_OP(s_##name##_b64) = [](U64 a, U64 b) { return tested(value); }; \
  UPDATE_EXEC(name##_saveexec, value, b)

#define UPDATE_EXEC(name, value, result)                         \
  SCALAR_OP(s_##name##_b32) = [](U32 a, Exec<U32> b) {           \
    return results(Exec<U32>{value}, U32(result), (value) != 0); \
  };                                                             \
  SCALAR_OP(s_##name##_b64) = [](U64 a, Exec<U64> b) {           \
    return results(Exec<U64>{value}, U64(result), (value) != 0); \
  }

// clang-format off
LOGIC(and, a & b);
LOGIC(or, a | b);
LOGIC(xor, a ^ b);
LOGIC(nand, ~(a & b));
LOGIC(nor, ~(a | b));
LOGIC(xnor, ~(a ^ b));
LOGIC(and_not1, a & ~b);
LOGIC(or_not1, a | ~b);
UPDATE_EXEC(and_not0_saveexec, ~a & b, b);
UPDATE_EXEC(or_not0_saveexec, ~a | b, b);
UPDATE_EXEC(and_not0_wrexec, ~a & b, ~a & b);
UPDATE_EXEC(and_not1_wrexec, a & ~b, a & ~b);
// clang-format on
SCALAR_OP(s_not_b32) = [](U32 a) { return tested(~a); };
SCALAR_OP(s_not_b64) = [](U64 a) { return tested(~a); };

// Shifts and bit fields

template <class T>
constexpr auto kExtract =
    [](T a, U32 field) { return tested(bit_field(a, field & (T::kBits - 1), field >> 16 & 0x7f)); };

SCALAR_OP(s_lshl_b32) = [](U32 a, U32 n) { return tested(a << (n & 31)); };
SCALAR_OP(s_lshl_b64) = [](U64 a, U32 n) { return tested(a << (n & 63)); };
SCALAR_OP(s_lshr_b32) = [](U32 a, U32 n) { return tested(a >> (n & 31)); };
SCALAR_OP(s_lshr_b64) = [](U64 a, U32 n) { return tested(a >> (n & 63)); };
SCALAR_OP(s_ashr_i32) = [](I32 a, U32 n) { return tested(a >> (n & 31)); };
SCALAR_OP(s_ashr_i64) = [](I64 a, U32 n) { return tested(a >> (n & 63)); };
SCALAR_OP(s_bfe_u32) = kExtract<U32>;
SCALAR_OP(s_bfe_i32) = kExtract<I32>;
SCALAR_OP(s_bfe_u64) = kExtract<U64>;
SCALAR_OP(s_bfe_i64) = kExtract<I64>;
SCALAR_OP(s_bfm_b32) = [](U32 width, U32 offset) { return low_bits(width & 31) << (offset & 31); };
SCALAR_OP(s_bfm_b64) = [](U32 width, U32 offset) {
  return low_bits<U64>(width & 63) << (offset & 63);
};
SCALAR_OP(s_bitset0_b32) = [](U32 n, Old<U32> old) { return old & ~(U32(1) << (n & 31)); };
SCALAR_OP(s_bitset0_b64) = [](U32 n, Old<U64> old) { return old & ~(U64(1) << (n & 63)); };
SCALAR_OP(s_bitset1_b32) = [](U32 n, Old<U32> old) { return old | U32(1) << (n & 31); };
SCALAR_OP(s_bitset1_b64) = [](U32 n, Old<U64> old) { return old | U64(1) << (n & 63); };
SCALAR_OP(s_brev_b32) = [](U32 a) { return reverse_bits(a); };
SCALAR_OP(s_brev_b64) = [](U64 a) { return reverse_bits(a); };

// Counting

SCALAR_OP(s_bcnt0_i32_b32) = [](U32 a) { return tested(count_ones(~a)); };
SCALAR_OP(s_bcnt0_i32_b64) = [](U64 a) { return tested(count_ones(~a)); };
SCALAR_OP(s_bcnt1_i32_b32) = [](U32 a) { return tested(count_ones(a)); };
SCALAR_OP(s_bcnt1_i32_b64) = [](U64 a) { return tested(count_ones(a)); };
SCALAR_OP(s_ctz_i32_b32) = [](U32 a) { return first_one_from_bottom(a); };
SCALAR_OP(s_ctz_i32_b64) = [](U64 a) { return first_one_from_bottom(a); };
SCALAR_OP(s_ff0_i32_b32) = [](U32 a) { return first_one_from_bottom(~a); };
SCALAR_OP(s_ff0_i32_b64) = [](U64 a) { return first_one_from_bottom(~a); };
SCALAR_OP(s_clz_i32_u32) = [](U32 a) { return first_one_from_top(a); };
SCALAR_OP(s_clz_i32_u64) = [](U64 a) { return first_one_from_top(a); };
SCALAR_OP(s_cls_i32) = [](I32 a) { return first_one_from_top(U32(a ^ a >> 31)); };
SCALAR_OP(s_cls_i32_i64) = [](I64 a) { return first_one_from_top(U64(a ^ a >> 63)); };

// Quads of lanes

/// The lowest bit of each group of four says whether any of the four is set.
U32 any_in_quads(U32 a) { return (a | a >> 1 | a >> 2 | a >> 3) & 0x1111'1111; }

U32 quad_mask(U32 a) {
  a = any_in_quads(a);
  a = (a | a >> 3) & 0x0303'0303;
  a = (a | a >> 6) & 0x000f'000f;
  return (a | a >> 12) & 0xff;
}

U32 double_each_bit(U32 half) {
  half = (half | half << 8) & 0x00ff'00ff;
  half = (half | half << 4) & 0x0f0f'0f0f;
  half = (half | half << 2) & 0x3333'3333;
  return ((half | half << 1) & 0x5555'5555) * 3;
}

SCALAR_OP(s_wqm_b32) = [](U32 a) { return tested(any_in_quads(a) * 15); };
SCALAR_OP(s_wqm_b64) = [](U64 a) {
  return tested(U64(any_in_quads(a.low) * 15, any_in_quads(a.high) * 15));
};
SCALAR_OP(s_quadmask_b32) = [](U32 a) { return tested(quad_mask(a)); };
SCALAR_OP(s_quadmask_b64) = [](U64 a) {
  return tested(U64(quad_mask(a.low) | quad_mask(a.high) << 8));
};
SCALAR_OP(s_bitreplicate_b64_b32) = [](U32 a) {
  return U64(double_each_bit(a & 0xffff), double_each_bit(a >> 16));
};

// Compares

#define COMPARE(name, holds)                                          \
  SCALAR_OP(s_cmp_##name##_i32) = [](I32 a, I32 b) { return holds; }; \
  SCALAR_OP(s_cmp_##name##_u32) = [](U32 a, U32 b) { return holds; }; \
  SCALAR_OP(s_cmpk_##name##_i32) = s_cmp_##name##_i32;                \
  SCALAR_OP(s_cmpk_##name##_u32) = s_cmp_##name##_u32

COMPARE(eq, a == b);
COMPARE(lg, a != b);
COMPARE(lt, a < b);
COMPARE(le, a <= b);
COMPARE(gt, a > b);
COMPARE(ge, a >= b);
SCALAR_OP(s_cmp_eq_u64) = [](U64 a, U64 b) { return a == b; };
SCALAR_OP(s_cmp_lg_u64) = [](U64 a, U64 b) { return a != b; };
SCALAR_OP(s_bitcmp0_b32) = [](U32 a, U32 n) { return !test_bit(a, n & 31); };
SCALAR_OP(s_bitcmp0_b64) = [](U64 a, U32 n) { return !test_bit(a, n & 63); };
SCALAR_OP(s_bitcmp1_b32) = [](U32 a, U32 n) { return test_bit(a, n & 31); };
SCALAR_OP(s_bitcmp1_b64) = [](U64 a, U32 n) { return test_bit(a, n & 63); };

// From a vector register

SCALAR_OP(v_readlane_b32) = [](Register v, U32 lane, LastLane last) { return v[lane & last]; };
SCALAR_OP(v_readfirstlane_b32) = [](Register v, ActiveLanes active) {
  return v[select(active == 0, U32(0), first_one_from_bottom<U64>(active))];
};

// Steps that lowering adds

SCALAR_OP(scalar_literal) = [](Immediate a) { return U32(a); };
SCALAR_OP(scalar_and) = [](U32 a, U32 b) { return a & b; };
SCALAR_OP(scalar_xor) = [](U32 a, U32 b) { return a ^ b; };
SCALAR_OP(scalar_is_zero) = [](U64 a) { return U32(a == 0); };

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
