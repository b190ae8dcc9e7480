#include "sim/semantics/define.h"
#include "sim/semantics/vocabulary/conditions.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

#define WITH_CMPX(name) OP(v_cmpx_##name, writes_exec) = v_cmp_##name

#define COMPARE(name, T, holds)                                                             \
  OP(v_cmp_##name) = []([[maybe_unused]] T a, [[maybe_unused]] T b) { return Bit(holds); }; \
  WITH_CMPX(name)

#define COMPARE_FLOATS(name, holds) \
  COMPARE(name##_f16, F16, holds);  \
  COMPARE(name##_f32, F32, holds);  \
  COMPARE(name##_f64, F64, holds)

#define COMPARE_INTEGERS(name, holds) \
  COMPARE(name##_i16, I16, holds);    \
  COMPARE(name##_u16, U16, holds);    \
  COMPARE(name##_i32, I32, holds);    \
  COMPARE(name##_u32, U32, holds);    \
  COMPARE(name##_i64, I64, holds);    \
  COMPARE(name##_u64, U64, holds)

GFXSIM_FLOAT_CONDITIONS(COMPARE_FLOATS);
COMPARE_FLOATS(f, false);
COMPARE_FLOATS(t, true);

// These differ only in the exceptions that they raise.
#define SIGNALLING(name, holds)                   \
  OP(v_cmps_##name##_f32) = v_cmp_##name##_f32;   \
  OP(v_cmps_##name##_f64) = v_cmp_##name##_f64;   \
  OP(v_cmpsx_##name##_f32) = v_cmpx_##name##_f32; \
  OP(v_cmpsx_##name##_f64) = v_cmpx_##name##_f64

GFXSIM_FLOAT_CONDITIONS(SIGNALLING);
SIGNALLING(f, false);
SIGNALLING(t, true);

COMPARE_INTEGERS(lt, a < b);
COMPARE_INTEGERS(le, a <= b);
COMPARE_INTEGERS(gt, a > b);
COMPARE_INTEGERS(ge, a >= b);
COMPARE_INTEGERS(eq, a == b);
COMPARE_INTEGERS(ne, a != b);
COMPARE_INTEGERS(f, false);
COMPARE_INTEGERS(t, true);

/// The classes are numbered: signalling NaN, quiet NaN, then from -infinity up to +infinity.
template <class F>
Bit in_classes(F a, U32 classes) {
  const U32 size = U32(a != 0) + U32(exponent(a) != 0) + U32(!is_finite(a));
  const U32 number = select(sign(a), 5 - size, 6 + size);
  return test_bit(classes, select(is_nan(a), U32(!is_signalling(a)), number));
}

OP(v_cmp_class_f16, keeps_input_denormals) = [](F16 a, U16 set) { return in_classes(a, set); };
OP(v_cmp_class_f32, keeps_input_denormals) = [](F32 a, U32 set) { return in_classes(a, set); };
OP(v_cmp_class_f64, keeps_input_denormals) = [](F64 a, U32 set) { return in_classes(a, set); };
WITH_CMPX(class_f16);
WITH_CMPX(class_f32);
WITH_CMPX(class_f64);

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
