// Floating-point operations that are rounded exactly, and conversions between all scalar types.
#include "prelude.h"

// Adding zero hides the sign of min(0, -0), which is open. So is the sign of a NaN.
#define FLOAT(T)                                                                                 \
  {                                                                                              \
    const T a = IN(T, 0), b = IN(T, 1), c = IN(T, 2), zero = 0, one = 1;                         \
    OUT(T, a + b);                                                                               \
    OUT(T, -a - EACH(abs)(b));                                                                   \
    OUT(T, a * b);                                                                               \
    OUT(T, (a + c) * (T)0.5f);                                                                   \
    OUT(T, a / b);                                                                               \
    OUT(T, one / a);                                                                             \
    OUT(T, EACH(sqrt)(a));                                                                       \
    OUT(T, EACH(fma)(a, b, c));                                                                  \
    OUT(T, EACH(fma)(a, b, -(a * b)));                                                           \
    OUT(T, EACH(fma)(a, (T)3.25f, c));                                                           \
    OUT(T, EACH(fma)(a, b, (T)-7.5f));                                                           \
    OUT(T, EACH(floor)(a));                                                                      \
    OUT(T, EACH(ceil)(a));                                                                       \
    OUT(T, EACH(trunc)(a));                                                                      \
    OUT(T, EACH(rint)(a));                                                                       \
    OUT(T, EACH(round)(a));                                                                      \
    OUT(T, EACH(ldexp)(a, (int)IN(char, 0)));                                                    \
    OUT(T, EACH(copysign)(a, b == b ? b : one));                                                 \
    OUT(T, EACH(minnum)(a, b) + zero);                                                           \
    OUT(T, EACH(maxnum)(EACH(maxnum)(a, b), c) + zero);                                          \
    OUT(T, EACH(maxnum)(EACH(minnum)(a, b), c) + zero);                                          \
    OUT(T, EACH(minnum)(EACH(maxnum)(a * b, zero), one) + zero);                                 \
    OUT(T, EACH(minnum)(EACH(maxnum)(a + b, (T)-2), (T)4) + zero);                               \
    OUT(T, EACH(minimum)(a, b));                                                                 \
    OUT(T, EACH(maximum)(EACH(maximum)(a, b), c));                                               \
    OUT(T, a < b ? a : b);                                                                       \
    OUT(T, a >= c ? -b : EACH(abs)(c));                                                          \
    OUT(int, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * !(a > c) + 16 * !(a >= c));             \
    OUT(int, (a != b) + 2 * (a < c || a > c) + 4 * __builtin_isunordered(a, b));                 \
    OUT(int, __builtin_isfpclass(a, 0x90) + 2 * __builtin_isnormal(b) + 4 * __builtin_isinf(c)); \
  }

KERNEL(half_arithmetic) { FLOAT(half) }
KERNEL(float_arithmetic) { FLOAT(float) }
KERNEL(double_arithmetic) { FLOAT(double) }

KERNEL(mixed_precision) {
  const half a = IN(half, 0), b = IN(half, 1);
  const float c = IN(float, 0);
  OUT(float, EACH(fma)((float)a, (float)b, c));
  OUT(float, EACH(fma)(c, -(float)b, EACH(abs)((float)a)));
  OUT(float, (float)a * c);
  OUT(double, (double)c * (double)a + IN(double, 0));
}

#define TO_FLOATS(T)     \
  OUT(half, IN(T, 0));   \
  OUT(float, IN(T, 1));  \
  OUT(double, IN(T, 2));

#define TO_INTEGERS(T)   \
  OUT(char, IN(T, 3));   \
  OUT(ushort, IN(T, 4)); \
  OUT(int, IN(T, 5));    \
  OUT(ulong, IN(T, 6));

#define FROM_INTEGER(T) TO_FLOATS(T) TO_INTEGERS(T)

KERNEL(from_integers) {
  FROM_INTEGER(char) FROM_INTEGER(uchar) FROM_INTEGER(short) FROM_INTEGER(ushort)
  FROM_INTEGER(int) FROM_INTEGER(uint) FROM_INTEGER(long) FROM_INTEGER(ulong)
  const uint packed = IN(uint, 7);
  OUT(float4, __builtin_convertvector(as_uchar4(packed), float4));
}

// A conversion is defined only where the value fits.
#define FROM_FLOAT(T, Wide)                                \
  {                                                        \
    const T x = IN(T, 3);                                  \
    const Wide size = EACH(abs)(x);                        \
    TO_FLOATS(T)                                           \
    OUT(char, size < 0x1p7f ? (char)x : 1);                \
    OUT(uchar, x > -1 && size < 0x1p8f ? (uchar)x : 1);    \
    OUT(short, size < 0x1p15f ? (short)x : 1);             \
    OUT(ushort, x > -1 && size < 0x1p16f ? (ushort)x : 1); \
    OUT(int, size < 0x1p31f ? (int)x : 1);                 \
    OUT(uint, x > -1 && size < 0x1p32f ? (uint)x : 1);     \
    OUT(long, size < 0x1p63f ? (long)x : 1);               \
    OUT(ulong, x > -1 && size < 0x1p64f ? (ulong)x : 1);   \
  }

KERNEL(from_floats) { FROM_FLOAT(half, float) FROM_FLOAT(float, float) FROM_FLOAT(double, double) }
