#include "sim/semantics/define.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// Moves

OP(v_mov_b16) = [](U16 a) { return a; };
OP(v_mov_b32) = [](U32 a) { return a; };
OP(v_mov_b64) = [](U64 a) { return a; };
OP(v_accvgpr_read_b32) = v_mov_b32;
OP(v_accvgpr_write_b32) = v_mov_b32;
OP(v_accvgpr_mov_b32) = v_mov_b32;
OP(v_cndmask_b16) = [](U16 a, U16 b, Bit c) { return U16(select(c, b, a)); };
OP(v_cndmask_b32) = [](U32 a, U32 b, Bit c) { return select(c, b, a); };

// Logic

OP(v_not_b16) = [](U16 a) { return U16(~a); };
OP(v_and_b16) = [](U16 a, U16 b) { return U16(a & b); };
OP(v_or_b16) = [](U16 a, U16 b) { return U16(a | b); };
OP(v_xor_b16) = [](U16 a, U16 b) { return U16(a ^ b); };
OP(v_not_b32) = [](U32 a) { return ~a; };
OP(v_and_b32) = [](U32 a, U32 b) { return a & b; };
OP(v_or_b32) = [](U32 a, U32 b) { return a | b; };
OP(v_xor_b32) = [](U32 a, U32 b) { return a ^ b; };
OP(v_xnor_b32) = [](U32 a, U32 b) { return ~(a ^ b); };
OP(v_or3_b32) = [](U32 a, U32 b, U32 c) { return a | b | c; };
OP(v_xor3_b32) = [](U32 a, U32 b, U32 c) { return a ^ b ^ c; };
OP(v_and_or_b32) = [](U32 a, U32 b, U32 c) { return (a & b) | c; };
OP(v_lshl_or_b32) = [](U32 a, U32 n, U32 c) { return a << (n & 31) | c; };

// Shifts

OP(v_lshlrev_b16) = [](U16 n, U16 a) { return U16(a << (n & 15)); };
OP(v_lshrrev_b16) = [](U16 n, U16 a) { return U16(a >> (n & 15)); };
OP(v_ashrrev_i16) = [](U16 n, I16 a) { return I16(a >> (n & 15)); };
OP(v_lshlrev_b32) = [](U32 n, U32 a) { return a << (n & 31); };
OP(v_lshrrev_b32) = [](U32 n, U32 a) { return a >> (n & 31); };
OP(v_ashrrev_i32) = [](U32 n, I32 a) { return a >> (n & 31); };
OP(v_lshlrev_b64) = [](U32 n, U64 a) { return a << (n & 63); };
OP(v_lshrrev_b64) = [](U32 n, U64 a) { return a >> (n & 63); };
OP(v_ashrrev_i64) = [](U32 n, I64 a) { return a >> (n & 63); };
OP(v_lshl_b32) = [](U32 a, U32 n) { return a << (n & 31); };
OP(v_lshr_b32) = [](U32 a, U32 n) { return a >> (n & 31); };
OP(v_ashr_i32) = [](I32 a, U32 n) { return a >> (n & 31); };
OP(v_lshl_b64) = [](U64 a, U32 n) { return a << (n & 63); };
OP(v_lshr_b64) = [](U64 a, U32 n) { return a >> (n & 63); };
OP(v_ashr_i64) = [](I64 a, U32 n) { return a >> (n & 63); };
OP(v_pk_lshlrev_b16, packed) = v_lshlrev_b16;
OP(v_pk_lshrrev_b16, packed) = v_lshrrev_b16;
OP(v_pk_ashrrev_i16, packed) = v_ashrrev_i16;

/// One step of a linear feedback shift register.
OP(v_prng_b32) = [](I32 a) { return a << 1 ^ (a >> 31 & 197); };

// Fields and bytes

U32 funnel(U32 high, U32 low, U32 n) { return low >> n | high << (32 - n); }

U32 permuted_byte(U64 bytes, U32 selector) {
  const U32 picked = (bytes >> (selector << 3)).low & 0xff;
  const U32 sign_of_half = select(test_bit(bytes, ((selector - 8) << 4) + 15), U32(0xff), 0);
  return select(selector > 12, U32(0xff), picked | sign_of_half);
}

OP(v_bfe_u32) = [](U32 a, U32 offset, U32 width) { return bit_field(a, offset & 31, width & 31); };
OP(v_bfe_i32) = [](I32 a, U32 offset, U32 width) { return bit_field(a, offset & 31, width & 31); };
OP(v_bfi_b32) = [](U32 mask, U32 a, U32 b) { return merge_bits(mask, a, b); };
OP(v_bfm_b32) = [](U32 width, U32 offset) { return low_bits(width & 31) << (offset & 31); };
OP(v_bfrev_b32) = [](U32 a) { return reverse_bits(a); };
OP(v_alignbit_b32) = [](U32 high, U32 low, U32 n) { return funnel(high, low, n & 31); };
OP(v_alignbyte_b32) = [](U32 high, U32 low, U32 n) { return funnel(high, low, (n & 3) << 3); };
OP(v_perm_b32) = [](U32 high, U32 low, U32 selectors) {
  U32 result = 0;
  for (unsigned i = 0; i < 4; ++i) {
    result = result | permuted_byte({low, high}, byte_of(selectors, i)) << (8 * i);
  }
  return result;
};

// Counting

OP(v_bcnt_u32_b32) = [](U32 a, U32 sum) { return count_ones(a) + sum; };
OP(v_clz_i32_u32) = [](U32 a) { return first_one_from_top(a); };
OP(v_ctz_i32_b32) = [](U32 a) { return first_one_from_bottom(a); };
OP(v_cls_i32) = [](I32 a) { return first_one_from_top(U32(a ^ a >> 31)); };
OP(v_mbcnt_lo_u32_b32) = [](U32 mask, U32 sum, LaneId lane) {
  return count_ones(mask & low_bits(lane)) + sum;
};
OP(v_mbcnt_hi_u32_b32) = [](U32 mask, U32 sum, LaneId lane) {
  return count_ones(mask & low_bits(max(lane, 32) - 32)) + sum;
};

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
