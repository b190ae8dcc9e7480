#pragma once

#include <cstddef>
#include <cstdint>

#include <immintrin.h>

/// The primitives in AVX2, FMA and F16C, eight lanes at a time.
namespace gfxsim::sim::avx2::primitive {

using Word = __m256i;
using Row = const uint32_t*;

/// Lanes 0, 1, 4 and 5, then 2, 3, 6 and 7: the order that needs no shuffle across 128 bits.
struct Wide {
  __m256d first;
  __m256d second;
};

inline __m256 real(Word a) { return _mm256_castsi256_ps(a); }
inline Word bits(__m256 a) { return _mm256_castps_si256(a); }

inline Word splat(uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }

/// The dword at each of eight byte offsets. Since the Downfall microcode, the gather instruction
/// takes three times as long as this.
inline Word gather(const std::byte* base, const uint32_t* offsets) {
  const auto at = [&](unsigned i) {
    return _mm256_broadcast_ss(reinterpret_cast<const float*>(base + offsets[i]));
  };
  const auto quad = [&](unsigned i) {
    return _mm256_blend_ps(_mm256_blend_ps(at(i), at(i + 1), 0xaa),
                           _mm256_blend_ps(at(i + 2), at(i + 3), 0xaa), 0xcc);
  };
  return bits(_mm256_blend_ps(quad(0), quad(4), 0xf0));
}

inline Word read_lanes(Row row, Word lane) {
  alignas(32) uint32_t offsets[8];
  _mm256_store_si256(reinterpret_cast<Word*>(offsets), _mm256_slli_epi32(lane, 2));
  asm("" : "+m"(offsets));  // loading them back is cheaper than extracting them
  return gather(reinterpret_cast<const std::byte*>(row), offsets);
}
inline Word blend(Word truth, Word a, Word b) {
  return bits(_mm256_blendv_ps(real(b), real(a), real(truth)));
}

inline Word add(Word a, Word b) { return _mm256_add_epi32(a, b); }
inline Word subtract(Word a, Word b) { return _mm256_sub_epi32(a, b); }
inline Word multiply(Word a, Word b) { return _mm256_mullo_epi32(a, b); }
inline Word multiply_high(Word a, Word b) {
  const Word even = _mm256_mul_epu32(a, b);
  const Word odd = _mm256_mul_epu32(_mm256_srli_epi64(a, 32), _mm256_srli_epi64(b, 32));
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 32), odd, 0b1010'1010);
}
inline Word bit_and(Word a, Word b) { return _mm256_and_si256(a, b); }
inline Word bit_or(Word a, Word b) { return _mm256_or_si256(a, b); }
inline Word bit_xor(Word a, Word b) { return _mm256_xor_si256(a, b); }
inline Word shift_left(Word a, Word count) { return _mm256_sllv_epi32(a, count); }
inline Word shift_right(Word a, Word count) { return _mm256_srlv_epi32(a, count); }
inline Word shift_right_signed(Word a, Word count) { return _mm256_srav_epi32(a, count); }
inline Word equal(Word a, Word b) { return _mm256_cmpeq_epi32(a, b); }
inline Word less_signed(Word a, Word b) { return _mm256_cmpgt_epi32(b, a); }
inline Word min_signed(Word a, Word b) { return _mm256_min_epi32(a, b); }
inline Word max_signed(Word a, Word b) { return _mm256_max_epi32(a, b); }
inline Word min_unsigned(Word a, Word b) { return _mm256_min_epu32(a, b); }
inline Word max_unsigned(Word a, Word b) { return _mm256_max_epu32(a, b); }

inline Wide join(Word low, Word high) {
  return {_mm256_castsi256_pd(_mm256_unpacklo_epi32(low, high)),
          _mm256_castsi256_pd(_mm256_unpackhi_epi32(low, high))};
}
inline Word low_word(Wide a) {
  return bits(_mm256_shuffle_ps(_mm256_castpd_ps(a.first), _mm256_castpd_ps(a.second), 0x88));
}
inline Word high_word(Wide a) {
  return bits(_mm256_shuffle_ps(_mm256_castpd_ps(a.first), _mm256_castpd_ps(a.second), 0xdd));
}

// x86 chooses among NaN sources as AMD does. These are assembly because a compiler, given the
// intrinsics, would swap the sources. So would LLVM's assembler, to shorten the prefix.

inline Word float_add(Word a, Word b) {
  asm("%{vex3%} vaddps %2, %1, %0" : "=x"(a) : "x"(a), "x"(b));
  return a;
}
inline Word float_multiply(Word a, Word b) {
  asm("%{vex3%} vmulps %2, %1, %0" : "=x"(a) : "x"(a), "x"(b));
  return a;
}
inline Word float_fma(Word a, Word b, Word c) {
  asm("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
  return c;
}
inline Wide float_add(Wide a, Wide b) {
  asm("%{vex3%} vaddpd %2, %1, %0" : "=x"(a.first) : "x"(a.first), "x"(b.first));
  asm("%{vex3%} vaddpd %2, %1, %0" : "=x"(a.second) : "x"(a.second), "x"(b.second));
  return a;
}
inline Wide float_multiply(Wide a, Wide b) {
  asm("%{vex3%} vmulpd %2, %1, %0" : "=x"(a.first) : "x"(a.first), "x"(b.first));
  asm("%{vex3%} vmulpd %2, %1, %0" : "=x"(a.second) : "x"(a.second), "x"(b.second));
  return a;
}
inline Wide float_fma(Wide a, Wide b, Wide c) {
  asm("vfmadd231pd %2, %1, %0" : "+x"(c.first) : "x"(a.first), "x"(b.first));
  asm("vfmadd231pd %2, %1, %0" : "+x"(c.second) : "x"(a.second), "x"(b.second));
  return c;
}

inline Word float_divide(Word a, Word b) { return bits(_mm256_div_ps(real(a), real(b))); }
inline Wide float_divide(Wide a, Wide b) {
  return {_mm256_div_pd(a.first, b.first), _mm256_div_pd(a.second, b.second)};
}
inline Word float_sqrt(Word a) { return bits(_mm256_sqrt_ps(real(a))); }
inline Wide float_sqrt(Wide a) { return {_mm256_sqrt_pd(a.first), _mm256_sqrt_pd(a.second)}; }

template <int kPredicate>
Word compare(Word a, Word b) {
  return bits(_mm256_cmp_ps(real(a), real(b), kPredicate));
}
template <int kPredicate>
Word compare(Wide a, Wide b) {
  return low_word(
      {_mm256_cmp_pd(a.first, b.first, kPredicate), _mm256_cmp_pd(a.second, b.second, kPredicate)});
}
Word float_less(auto a, auto b) { return compare<_CMP_LT_OQ>(a, b); }
Word float_less_equal(auto a, auto b) { return compare<_CMP_LE_OQ>(a, b); }
Word float_equal(auto a, auto b) { return compare<_CMP_EQ_OQ>(a, b); }

template <int kDirection>
Word round(Word a) {
  return bits(_mm256_round_ps(real(a), kDirection));
}
template <int kDirection>
Wide round(Wide a) {
  return {_mm256_round_pd(a.first, kDirection), _mm256_round_pd(a.second, kDirection)};
}
auto round_nearest(auto a) { return round<_MM_FROUND_TO_NEAREST_INT>(a); }
auto round_down(auto a) { return round<_MM_FROUND_TO_NEG_INF>(a); }
auto round_up(auto a) { return round<_MM_FROUND_TO_POS_INF>(a); }
auto round_toward_zero(auto a) { return round<_MM_FROUND_TO_ZERO>(a); }

/// Swaps the middle pairs of lanes, which turns a Word's order into a Wide's and back.
inline Word reorder(Word a) { return _mm256_permute4x64_epi64(a, 0b11'01'10'00); }

inline Word i32_to_f32(Word a) { return bits(_mm256_cvtepi32_ps(a)); }
inline Word f32_to_i32(Word a) { return _mm256_cvttps_epi32(real(a)); }
inline Wide f32_to_f64(Word a) {
  const __m256 lanes = real(reorder(a));
  return {_mm256_cvtps_pd(_mm256_castps256_ps128(lanes)),
          _mm256_cvtps_pd(_mm256_extractf128_ps(lanes, 1))};
}
inline Wide i32_to_f64(Word a) {
  const Word lanes = reorder(a);
  return {_mm256_cvtepi32_pd(_mm256_castsi256_si128(lanes)),
          _mm256_cvtepi32_pd(_mm256_extracti128_si256(lanes, 1))};
}
inline Word f64_to_f32(Wide a) {
  return reorder(bits(_mm256_set_m128(_mm256_cvtpd_ps(a.second), _mm256_cvtpd_ps(a.first))));
}
inline Word f64_to_i32(Wide a) {
  return reorder(_mm256_set_m128i(_mm256_cvttpd_epi32(a.second), _mm256_cvttpd_epi32(a.first)));
}
inline Word f16_to_f32(Word a) {
  return bits(_mm256_cvtph_ps(_mm256_castsi256_si128(reorder(_mm256_packus_epi32(a, a)))));
}
inline Word f32_to_f16(Word a) {
  return _mm256_cvtepu16_epi32(_mm256_cvtps_ph(real(a), _MM_FROUND_CUR_DIRECTION));
}

inline constexpr unsigned kStripLanes = 8;

inline Word load(const void* lanes) { return _mm256_loadu_si256(static_cast<const Word*>(lanes)); }
inline void store(void* lanes, Word word) { _mm256_storeu_si256(static_cast<Word*>(lanes), word); }

inline Word expand_mask(uint32_t mask, unsigned lane) {
  const Word own_bit = shift_left(_mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128), splat(lane));
  return equal(bit_and(splat(mask), own_bit), own_bit);
}
inline uint32_t compress_mask(Word truth) { return _mm256_movemask_ps(real(truth)); }

}  // namespace gfxsim::sim::avx2::primitive
