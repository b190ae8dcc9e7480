#include "sim/semantics/vocabulary/small_floats.h"

#include "sim/semantics/define.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// The steps from which lowering builds every conversion of a small float.

template <const SmallFloat& kFormat>
constexpr auto kDecode = [](U32 word, U32 offset) { return decode(kFormat, word >> offset); };

template <const SmallFloat& kFormat>
constexpr auto kEncode = [](F32 a, U32 saturates, U32 is_stochastic, U32 random) {
  const Truncated truncated = truncate_to(kFormat, a);
  const U32 addend = select(is_stochastic != 0, random, truncated.addend_for_nearest_even());
  return signed_code(kFormat, a, truncated.plus(addend), saturates != 0);
};

#define FORMAT_STEPS(name, format)     \
  OP(decode_##name) = kDecode<format>; \
  OP(encode_##name) = kEncode<format>

FORMAT_STEPS(f16, kF16);
FORMAT_STEPS(bf16, kBf16);
FORMAT_STEPS(fp8, kFp8);
FORMAT_STEPS(bf8, kBf8);
FORMAT_STEPS(fp8_fnuz, kFp8Fnuz);
FORMAT_STEPS(bf8_fnuz, kBf8Fnuz);
FORMAT_STEPS(fp6, kFp6);
FORMAT_STEPS(bf6, kBf6);
FORMAT_STEPS(fp4, kFp4);
FORMAT_STEPS(e5m3, kE5m3);
OP(decode_e8m0) = kDecode<kE8m0>;

OP(divide_by_scale) = [](F32 a, F32 scale) { return a / scale; };
OP(infinity_to_nan) = [](F32 a) { return select(is_infinite(a), quiet(a), a); };

// Dot products. Only the addend has modifiers, and its `neg_hi` means `abs`.

template <const SmallFloat& kA, const SmallFloat& kB>
constexpr auto kDot = [](U32 a, U32 b, F32 c, FieldValue<isa::Field::neg_lo> neg,
                         FieldValue<isa::Field::neg_hi> absolute) {
  c = select(test_bit<U32>(absolute, 2), abs(c), c);
  F64 sum = to_f64(select(test_bit<U32>(neg, 2), -c, c));
  for (unsigned bit = 0; bit < 32; bit += 8) {
    sum = sum + to_f64(decode(kA, a >> bit) * decode(kB, b >> bit));
  }
  return to_f32(sum);
};

OP(v_dot4_f32_fp8_fp8, approximate, ignores_output_modifiers) = kDot<kFp8, kFp8>;
OP(v_dot4_f32_fp8_bf8, approximate, ignores_output_modifiers) = kDot<kFp8, kBf8>;
OP(v_dot4_f32_bf8_fp8, approximate, ignores_output_modifiers) = kDot<kBf8, kFp8>;
OP(v_dot4_f32_bf8_bf8, approximate, ignores_output_modifiers) = kDot<kBf8, kBf8>;

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
