// Every vector type: arithmetic, comparison, swizzles, dynamic elements and conversions.
#include "prelude.h"

#define ANY_VECTOR(T, N)                               \
  T##N a = VECTOR_IN(T, N, 0), b = VECTOR_IN(T, N, 1); \
  OUT(T##N, a * b - a);

#define INTEGER_VECTOR(T, N) { ANY_VECTOR(T, N) OUT(T##N, a >> b); }
#define FLOAT_VECTOR(T, N) { ANY_VECTOR(T, N) OUT(T##N, a < b ? -a : b); }
#define WIDTHS(FAMILY, T) FAMILY(T, 2) FAMILY(T, 3) FAMILY(T, 4) FAMILY(T, 8) FAMILY(T, 16)

KERNEL(char_vectors) { WIDTHS(INTEGER_VECTOR, char) }
KERNEL(uchar_vectors) { WIDTHS(INTEGER_VECTOR, uchar) }
KERNEL(short_vectors) { WIDTHS(INTEGER_VECTOR, short) }
KERNEL(ushort_vectors) { WIDTHS(INTEGER_VECTOR, ushort) }
KERNEL(int_vectors) { WIDTHS(INTEGER_VECTOR, int) }
KERNEL(uint_vectors) { WIDTHS(INTEGER_VECTOR, uint) }
KERNEL(long_vectors) { WIDTHS(INTEGER_VECTOR, long) }
KERNEL(ulong_vectors) { WIDTHS(INTEGER_VECTOR, ulong) }
KERNEL(half_vectors) { WIDTHS(FLOAT_VECTOR, half) }
KERNEL(float_vectors) { WIDTHS(FLOAT_VECTOR, float) }
KERNEL(double_vectors) { WIDTHS(FLOAT_VECTOR, double) }

// Pairs are what packed instructions take, with each half chosen and negated apart.
#define PAIRS(T)                                             \
  const T##2 a = VECTOR_IN(T, 2, 0), b = VECTOR_IN(T, 2, 1); \
  OUT(T##2, a.yx + b.xx);                                    \
  OUT(T##2, a.yy * -b);                                      \
  OUT(T##2, a * (T)3 + (T##2)(1, 2));                        \
  OUT(T##2, a - GROUP_IN(T, 2, 2).yx);                       \
  OUT(T##2, (T##2)(a.y, b.x));

#define INTEGER_PAIRS(T)                 \
  {                                      \
    PAIRS(T)                             \
    OUT(T##2, a << b.yx);                \
    OUT(T##2, EACH(min)(a, b));          \
    OUT(T##2, EACH(max)(a.yx, b));       \
    OUT(T##2, EACH(add_sat)(a, b));      \
    OUT(T##2, EACH(sub_sat)(a, b));      \
    OUT(T##2, a / ((b & (T)63) + (T)1)); \
  }

#define FLOAT_PAIRS(T)                                  \
  {                                                     \
    PAIRS(T)                                            \
    OUT(T##2, EACH(fma)(a, b.yx, -VECTOR_IN(T, 2, 3))); \
    OUT(T##2, EACH(minnum)(a, b) + (T)0);               \
    OUT(T##2, EACH(maximum)(a, b.yx));                  \
    OUT(T##2, EACH(abs)(a) / b);                        \
  }

KERNEL(pairs) { INTEGER_PAIRS(short) INTEGER_PAIRS(ushort) FLOAT_PAIRS(half) FLOAT_PAIRS(float) }

#define ELEMENTS(T, N)                      \
  {                                         \
    T##N v = VECTOR_IN(T, N, 0);            \
    v[IN(uint, 0) % N] = IN(T, 20);         \
    v[GROUP_IN(uint, , 1) % N] = IN(T, 21); \
    OUT(T, v[IN(uint, 2) % N]);             \
    OUT(T, v[GROUP_IN(uint, , 3) % N]);     \
    OUT(T##N, v);                           \
  }

KERNEL(dynamic_elements) {
  ELEMENTS(uchar, 4) ELEMENTS(half, 4) ELEMENTS(short, 8) ELEMENTS(float, 16) ELEMENTS(long, 8)
}

#define CONVERT(From, To, N) OUT(To##N, __builtin_convertvector(VECTOR_IN(From, N, 1), To##N));

KERNEL(rearrangements) {
  CONVERT(char, short, 4) CONVERT(uchar, half, 4) CONVERT(short, float, 3) CONVERT(uint, uchar, 8)
  CONVERT(int, short, 4) CONVERT(long, int, 2) CONVERT(float, half, 4) CONVERT(half, float, 4)
  CONVERT(double, float, 2) CONVERT(ushort, ulong, 2)
  OUT(uchar8, VECTOR_IN(uchar, 16, 0).sf03a5517);
  OUT(ushort4, VECTOR_IN(ushort, 8, 0).odd.wzxy);
  OUT(uint3, VECTOR_IN(uint, 4, 0).wxy);
  OUT(ulong, as_ulong(VECTOR_IN(ushort, 4, 1).yzwx));
}
