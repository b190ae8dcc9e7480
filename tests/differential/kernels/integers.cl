// Every integer operator and bit function, in every width.
#include "prelude.h"

#define INTEGER(T, U)                                    \
  {                                                      \
    const T a = IN(T, 0), b = IN(T, 1), c = IN(T, 2);    \
    const U u = a;                                       \
    const uint bits = 8 * sizeof(T), n = b & (bits - 1); \
    OUT(T, a + b);                                       \
    OUT(T, a - b);                                       \
    OUT(T, a * b + c);                                   \
    OUT(T, a * 1234567);                                 \
    OUT(T, (a & b) | (~a & c));                          \
    OUT(T, ~(a ^ b));                                    \
    OUT(T, (a << n) + c);                                \
    OUT(T, a >> n);                                      \
    OUT(T, (a >> 3) & 15);                               \
    OUT(T, (T)(a << 2) >> 5);                            \
    OUT(int, (a < b) + 2 * (a >= c) + 4 * (b == c));     \
    OUT(T, a > c ? b : c);                               \
    OUT(T, EACH(min)(EACH(min)(a, b), c));               \
    OUT(T, EACH(max)(EACH(min)(a, b), c));               \
    OUT(T, EACH(min)(EACH(max)(a, (T)3), (T)100));       \
    OUT(T, a > b ? a - b : b - a);                       \
    OUT(T, EACH(add_sat)(a, b));                         \
    OUT(T, EACH(sub_sat)(a, b));                         \
    OUT(T, EACH(bitreverse)(a));                         \
    OUT(T, EACH(fshl)(a, b, c));                         \
    OUT(int, __builtin_popcountg(u));                    \
    OUT(int, __builtin_clzg(u, -1));                     \
    OUT(int, __builtin_ctzg(u, (int)bits));              \
    T r;                                                 \
    OUT(int, __builtin_add_overflow(a, b, &r));          \
    OUT(int, __builtin_sub_overflow(a, b, &r));          \
    OUT(int, __builtin_mul_overflow(a, b, &r));          \
  }

KERNEL(bytes) { INTEGER(char, uchar) INTEGER(uchar, uchar) }
KERNEL(halfwords) { INTEGER(short, ushort) INTEGER(ushort, ushort) }
KERNEL(words) { INTEGER(int, uint) INTEGER(uint, uint) }
KERNEL(doublewords) { INTEGER(long, ulong) INTEGER(ulong, ulong) }

#define DIVISION(T)                           \
  {                                           \
    const T a = IN(T, 0), b = IN(T, 1);       \
    const T d = b == 0 || b == (T)-1 ? 3 : b; \
    OUT(T, a / d);                            \
    OUT(T, a % d);                            \
    OUT(T, a / 7);                            \
    OUT(T, a % 100);                          \
  }

KERNEL(narrow_division) { DIVISION(char) DIVISION(uchar) DIVISION(short) DIVISION(ushort) }
KERNEL(wide_division) { DIVISION(int) DIVISION(uint) DIVISION(long) DIVISION(ulong) }

// Patterns that have an instruction of their own on some target.
KERNEL(idioms) {
  const uint a = IN(uint, 0), b = IN(uint, 1), c = IN(uint, 2);
  const int x = a, y = b, x24 = x << 8 >> 8, y24 = y << 8 >> 8;
  const ulong wide = IN(ulong, 0);
  OUT(uint, (ulong)a * b >> 32);
  OUT(int, (long)x * y >> 32);
  OUT(ulong, (ulong)a * b + wide);
  OUT(long, (long)x * y + (long)wide);
  OUT(uint, (a & 0xffffff) * (b & 0xffffff) + c);
  OUT(int, x24 * y24 + (int)c);
  OUT(ulong, (ulong)(a & 0xffffff) * (b & 0xffffff));
  OUT(long, (long)x24 * y24);
  OUT(uint, (a >> (b & 31)) & ((1u << (c & 31)) - 1));
  OUT(uint, ((1u << (a & 31)) - 1) << (b & 31));
  OUT(uint, (a & 0xff00) | (b >> 24) | (c << 16));
  OUT(uint, (a ^ b) + c);
  OUT(uint, (a + b) << 3);
  OUT(uint, a + b + (a < c));
  OUT(ulong, (wide << 2) + IN(ulong, 1));
  OUT(uint, __builtin_bswap32(a));
  OUT(ulong, __builtin_bswap64(wide));
  OUT(int, __builtin_clrsb(x));
  OUT(int, EACH(abs)(x));
  const uchar4 p = as_uchar4(a), q = as_uchar4(b);
  const char4 r = as_char4(a), s = as_char4(b);
  OUT(uint, c + p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w);
  OUT(int, (int)c + r.x * s.x + r.y * s.y + r.z * s.z + r.w * s.w);
}
