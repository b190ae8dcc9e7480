// Divergent and uniform control flow, and calls. OpenCL C has no recursion: see stacks.hip.
#include "prelude.h"

KERNEL(loops) {
  uint steps = 0;
  for (uint n = IN(uchar, 0) + 1; n != 1; ++steps) n = n & 1 ? 3 * n + 1 : n / 2;
  OUT(uint, steps);

  uint sum = 0;
  for (uint i = 0; i < GROUP_IN(uint, , 0) % 9; ++i) {
    if (IN(int, i) < 0) continue;
    for (uint j = i; j < 32; ++j) {
      if (IN(uchar, j) < 40) break;
      if (IN(uchar, j) == 127) goto done;
      sum = sum * 31 + IN(ushort, j);
    }
    sum ^= i;
  }
done:
  OUT(uint, sum);

  // A loop with two entries is irreducible.
  uint x = IN(uint, 1), turns = IN(uint, 2) % 8;
  if (x & 1) goto second;
first:
  x = x * 5 + 1;
second:
  x ^= x >> 7;
  if (turns-- != 0) goto first;
  OUT(uint, x);
}

static long choose(uint selector, long x) {
  switch (selector) {
    case 0: return x + 1;
    case 1: x *= 3;  // falls through
    case 2: x ^= 0x123456789a; break;
    case 3:
    case 7: return x < 0 ? -x : x >> 9;
    case 4: while (x & 3) x += 5; break;
    case 11: return (long)(float)(x >> 8);
    default: x = ~x;
  }
  return x - selector;
}

KERNEL(switches) {
  OUT(long, choose(IN(uint, 0) % 13, IN(long, 0)));
  OUT(long, choose(GROUP_IN(uint, , 0) % 13, IN(long, 1)));
  OUT(int, (IN(int, 1) > 0 && IN(int, 2) % 3 == 0) || IN(float, 0) < IN(float, 1));
}

NOINLINE uint add(uint a, uint b) { return a + b; }
NOINLINE uint mix_bits(uint a, uint b) { return (a ^ b) * 0x9e3779b1; }
NOINLINE uint nested(uint a, uint b) { return mix_bits(add(a, 1), b) >> 3; }

typedef __typeof__(&add) Binary;
NOINLINE uint apply(Binary function, uint a, uint b) { return function(b, a); }

KERNEL(indirect_calls) {
  const Binary table[] = {add, mix_bits, nested};
  const uint a = IN(uint, 0), b = IN(uint, 1);
  OUT(uint, table[IN(uint, 2) % 3](a, b));
  OUT(uint, table[GROUP_IN(uint, , 2) % 3](a, b));
  OUT(uint, a & 4 ? apply(table[b % 3], a, b) : 0);
}

// The last arguments no longer fit in registers.
NOINLINE double16 many_arguments(double16 a, char b, half c, int4 d, short e, bool f) {
  a.s3 = b + e + d.w;
  a.sc = f ? c : d.x;
  return a.sfedcba9876543210;
}

NOINLINE uint position(void) { return group_id() * 1000 + local_id(); }

KERNEL(calling_convention) {
  OUT(double16, many_arguments(VECTOR_IN(double, 16, 0), IN(char, 0), IN(half, 0),
                               VECTOR_IN(int, 4, 0), IN(short, 0), IN(int, 9) > 0));
  OUT(uint, position());
}
