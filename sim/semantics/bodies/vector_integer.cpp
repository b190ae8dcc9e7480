#include "sim/semantics/define.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// Sums

/// A sum or difference with its carry, and `limit` in place of one that carried.
auto saturating(Results<U32, Bit> result, U32 limit) {
  return results(select(result.rest, limit, result.first), result.rest);
}

OP(v_add_nc_u32) = [](U32 a, U32 b) { return a + b; };
OP(v_sub_nc_u32) = [](U32 a, U32 b) { return a - b; };
OP(v_subrev_nc_u32, reversed) = v_sub_nc_u32;
OP(v_add_nc_i32) = v_add_nc_u32;
OP(v_sub_nc_i32) = v_sub_nc_u32;
CLAMPED_OP(v_add_nc_u32) = [](U32 a, U32 b) { return saturating_add(a, b); };
CLAMPED_OP(v_sub_nc_u32) = [](U32 a, U32 b) { return a - min(a, b); };
CLAMPED_OP(v_subrev_nc_u32, reversed) = v_sub_nc_u32_clamp;
CLAMPED_OP(v_add_nc_i32) = [](I32 a, I32 b) { return saturating_add(a, b); };
CLAMPED_OP(v_sub_nc_i32) = [](I32 a, I32 b) {
  return saturating(a - b, signed_subtract_overflows(a, b));
};

OP(v_add_co_u32) = [](U32 a, U32 b) { return results(a + b, a + b < a); };
OP(v_sub_co_u32) = [](U32 a, U32 b) { return results(a - b, a < b); };
OP(v_subrev_co_u32, reversed) = v_sub_co_u32;
OP(v_add_co_ci_u32) = [](U32 a, U32 b, Bit carry) { return add_with_carry(a, b, carry); };
OP(v_sub_co_ci_u32) = [](U32 a, U32 b, Bit borrow) { return subtract_with_borrow(a, b, borrow); };
OP(v_subrev_co_ci_u32, reversed) = v_sub_co_ci_u32;
CLAMPED_OP(v_add_co_u32) = [](U32 a, U32 b) { return saturating({a + b, a + b < a}, -1); };
CLAMPED_OP(v_sub_co_u32) = [](U32 a, U32 b) { return saturating({a - b, a < b}, 0); };
CLAMPED_OP(v_subrev_co_u32, reversed) = v_sub_co_u32_clamp;
CLAMPED_OP(v_add_co_ci_u32) = [](U32 a, U32 b, Bit carry) {
  return saturating(add_with_carry(a, b, carry), -1);
};
CLAMPED_OP(v_sub_co_ci_u32) = [](U32 a, U32 b, Bit borrow) {
  return saturating(subtract_with_borrow(a, b, borrow), 0);
};
CLAMPED_OP(v_subrev_co_ci_u32, reversed) = v_sub_co_ci_u32_clamp;

OP(v_add3_u32) = [](U32 a, U32 b, U32 c) { return a + b + c; };
OP(v_xad_u32) = [](U32 a, U32 b, U32 c) { return (a ^ b) + c; };
OP(v_add_lshl_u32) = [](U32 a, U32 b, U32 n) { return (a + b) << (n & 31); };
OP(v_lshl_add_u32) = [](U32 a, U32 n, U32 c) { return (a << (n & 31)) + c; };

OP(v_add_nc_u64) = [](U64 a, U64 b) { return a + b; };
OP(v_sub_nc_u64) = [](U64 a, U64 b) { return a - b; };
CLAMPED_OP(v_add_nc_u64) = [](U64 a, U64 b) { return a + min(b, ~a); };
CLAMPED_OP(v_sub_nc_u64) = [](U64 a, U64 b) { return a - min(a, b); };

// The hardware cannot shift by more than 4, and then does not shift at all.
OP(v_lshl_add_u64) = [](U64 a, U32 n, U64 c) { return (a << select((n & 7) > 4, 0, n & 7)) + c; };

// Products

template <class T>
T low_24(T a) {
  return a << 8 >> 8;
}

template <bool kSigned>
constexpr auto kClampedMad24 = [](Int32<kSigned> a, Int32<kSigned> b, Int32<kSigned> c) {
  return narrowed(mul_wide(low_24(a), low_24(b)) + widened(c));
};

OP(v_mul_lo_u32) = [](U32 a, U32 b) { return a * b; };
OP(v_mul_lo_i32) = v_mul_lo_u32;
OP(v_mul_u64) = [](U64 a, U64 b) { return a * b; };
OP(v_mad_u32) = [](U32 a, U32 b, U32 c) { return a * b + c; };
OP(v_mul_hi_u32) = [](U32 a, U32 b) { return mul_high(a, b); };
OP(v_mul_hi_i32) = [](I32 a, I32 b) { return mul_high(a, b); };
OP(v_mul_u32_u24) = [](U32 a, U32 b) { return low_24(a) * low_24(b); };
OP(v_mul_i32_i24) = [](I32 a, I32 b) { return low_24(a) * low_24(b); };
OP(v_mul_hi_u32_u24) = [](U32 a, U32 b) { return mul_high(low_24(a), low_24(b)); };
OP(v_mul_hi_i32_i24) = [](I32 a, I32 b) { return mul_high(low_24(a), low_24(b)); };
OP(v_mad_u32_u24) = [](U32 a, U32 b, U32 c) { return low_24(a) * low_24(b) + c; };
OP(v_mad_i32_i24) = [](I32 a, I32 b, I32 c) { return low_24(a) * low_24(b) + c; };
OP(v_mad_u32_u16) = [](U16 a, U16 b, U32 c) { return a * b + c; };
OP(v_mad_i32_i16) = [](I16 a, I16 b, I32 c) { return a * b + c; };
CLAMPED_OP(v_mul_u32_u24) = [](U32 a, U32 b) { return kClampedMad24<false>(a, b, 0); };
CLAMPED_OP(v_mul_i32_i24) = [](I32 a, I32 b) { return kClampedMad24<true>(a, b, 0); };
CLAMPED_OP(v_mad_u32_u24) = kClampedMad24<false>;
CLAMPED_OP(v_mad_i32_i24) = kClampedMad24<true>;
CLAMPED_OP(v_mad_u32_u16) = [](U16 a, U16 b, U32 c) { return kClampedMad24<false>(a, b, c); };
CLAMPED_OP(v_mad_i32_i16) = [](I16 a, I16 b, I32 c) { return kClampedMad24<true>(a, b, c); };

// The mask of these two is bit 64 of the exact result.
constexpr auto kMadU64 = [](U32 a, U32 b, U64 c) {
  const U64 sum = mul_wide(a, b) + c;
  return results(sum, sum < c);
};
constexpr auto kMadI64 = [](I32 a, I32 b, I64 c) {
  const I64 product = mul_wide(a, b);
  const I64 sum = product + c;
  return results(sum, select((product.high ^ c.high) < 0, sum.high, c.high) < 0);
};

constexpr auto kClampedMadU64 = [](U32 a, U32 b, U64 c) {
  const auto [sum, carry] = kMadU64(a, b, c);
  return results(select(carry, U64(-1), sum), carry);
};
constexpr auto kClampedMadI64 = [](I32 a, I32 b, I64 c) {
  const auto [sum, negative] = kMadI64(a, b, c);
  const I64 limit = select(negative, I64(INT64_MIN), I64(INT64_MAX));
  return results(select(negative != (sum.high < 0), limit, sum), negative);
};

OP(v_mad_u64_u32) = kMadU64;
OP(v_mad_i64_i32) = kMadI64;
OP(v_mad_nc_u64_u32) = [](U32 a, U32 b, U64 c) { return mul_wide(a, b) + c; };
OP(v_mad_nc_i64_i32) = [](I32 a, I32 b, I64 c) { return mul_wide(a, b) + c; };
CLAMPED_OP(v_mad_u64_u32) = kClampedMadU64;
CLAMPED_OP(v_mad_i64_i32) = kClampedMadI64;
CLAMPED_OP(v_mad_nc_u64_u32) = [](U32 a, U32 b, U64 c) { return kClampedMadU64(a, b, c).first; };
CLAMPED_OP(v_mad_nc_i64_i32) = [](I32 a, I32 b, I64 c) { return kClampedMadI64(a, b, c).first; };

// 16 bits

OP(v_add_nc_u16) = [](U16 a, U16 b) { return U16(a + b); };
OP(v_sub_nc_u16) = [](U16 a, U16 b) { return U16(a - b); };
OP(v_subrev_u16, reversed) = v_sub_nc_u16;
OP(v_add_nc_i16, keeps_other_half) = v_add_nc_u16;
OP(v_sub_nc_i16, keeps_other_half) = v_sub_nc_u16;
OP(v_mul_lo_u16) = [](U16 a, U16 b) { return U16(a * b); };
OP(v_mad_legacy_u16) = [](U16 a, U16 b, U16 c) { return U16(a * b + c); };
OP(v_mad_legacy_i16) = v_mad_legacy_u16;
OP(v_mad_u16, keeps_other_half) = v_mad_legacy_u16;
OP(v_mad_i16) = v_mad_u16;
CLAMPED_OP(v_add_nc_u16) = [](U16 a, U16 b) { return saturating_add(a, b); };
CLAMPED_OP(v_sub_nc_u16) = [](U16 a, U16 b) { return U16(a - min(a, b)); };
CLAMPED_OP(v_subrev_u16, reversed) = v_sub_nc_u16_clamp;
CLAMPED_OP(v_add_nc_i16, keeps_other_half) = [](I16 a, I16 b) { return saturating_add(a, b); };
CLAMPED_OP(v_sub_nc_i16, keeps_other_half) = [](I16 a, I16 b) { return saturate<I16>(a - b); };
CLAMPED_OP(v_mad_legacy_u16) = [](U16 a, U16 b, U16 c) { return U16(min(a * b + c, 0xffff)); };
CLAMPED_OP(v_mad_legacy_i16) = [](I16 a, I16 b, I16 c) { return saturate<I16>(a * b + c); };
CLAMPED_OP(v_mad_u16, keeps_other_half) = v_mad_legacy_u16_clamp;
CLAMPED_OP(v_mad_i16, keeps_other_half) = v_mad_legacy_i16_clamp;

#define PACKED(name, element)        \
  OP(v_pk_##name, packed) = element; \
  CLAMPED_OP(v_pk_##name, packed) = element##_clamp

PACKED(add_u16, v_add_nc_u16);
PACKED(sub_u16, v_sub_nc_u16);
PACKED(add_i16, v_add_nc_i16);
PACKED(sub_i16, v_sub_nc_i16);
PACKED(mad_u16, v_mad_u16);
PACKED(mad_i16, v_mad_i16);
OP(v_pk_mul_lo_u16, packed) = v_mul_lo_u16;

// Extremes

#define EXTREMES(type, T)                                                                   \
  OP(v_min_##type) = [](T a, T b) { return T(min(a, b)); };                                 \
  OP(v_max_##type) = [](T a, T b) { return T(max(a, b)); };                                 \
  OP(v_min3_##type, keeps_other_half) = [](T a, T b, T c) { return T(min(min(a, b), c)); }; \
  OP(v_max3_##type, keeps_other_half) = [](T a, T b, T c) { return T(max(max(a, b), c)); }; \
  OP(v_med3_##type, keeps_other_half) = [](T a, T b, T c) {                                 \
    return T(max(min(a, b), min(max(a, b), c)));                                            \
  }

EXTREMES(u16, U16);
EXTREMES(i16, I16);
EXTREMES(u32, U32);
EXTREMES(i32, I32);
OP(v_min_u64) = [](U64 a, U64 b) { return min(a, b); };
OP(v_min_i64) = [](I64 a, I64 b) { return min(a, b); };
OP(v_max_u64) = [](U64 a, U64 b) { return max(a, b); };
OP(v_max_i64) = [](I64 a, I64 b) { return max(a, b); };
OP(v_minmax_u32) = [](U32 a, U32 b, U32 c) { return max(min(a, b), c); };
OP(v_minmax_i32) = [](I32 a, I32 b, I32 c) { return max(min(a, b), c); };
OP(v_maxmin_u32) = [](U32 a, U32 b, U32 c) { return min(max(a, b), c); };
OP(v_maxmin_i32) = [](I32 a, I32 b, I32 c) { return min(max(a, b), c); };
OP(v_pk_min_u16, packed) = v_min_u16;
OP(v_pk_min_i16, packed) = v_min_i16;
OP(v_pk_max_u16, packed) = v_max_u16;
OP(v_pk_max_i16, packed) = v_max_i16;
OP(v_pk_min3_u16, packed) = v_min3_u16;
OP(v_pk_max3_u16, packed) = v_max3_u16;

// In the signed forms of these, the clamp bit turns a negative result into zero.
#define RECTIFIED(name, T, value, ...)                            \
  OP(name, __VA_ARGS__) = [](T a, T b, T c) { return T(value); }; \
  CLAMPED_OP(name, __VA_ARGS__) = [](T a, T b, T c) { return T(max(value, 0)); }

RECTIFIED(v_pk_min3_i16, I16, min(min(a, b), c), packed);
RECTIFIED(v_pk_max3_i16, I16, max(max(a, b), c), packed);

#define OF_SUM(extreme)                                                               \
  RECTIFIED(v_add_##extreme##_i32, I32, extreme(saturating_add(a, b), c));            \
  RECTIFIED(v_pk_add_##extreme##_i16, I16, extreme(saturating_add(a, b), c), packed); \
  OP(v_add_##extreme##_u32) = [](U32 a, U32 b, U32 c) {                               \
    return extreme(saturating_add(a, b), c);                                          \
  };                                                                                  \
  OP(v_pk_add_##extreme##_u16, packed) = [](U16 a, U16 b, U16 c) {                    \
    return U16(extreme(saturating_add(a, b), c));                                     \
  }

OF_SUM(min);
OF_SUM(max);

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
