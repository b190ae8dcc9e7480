// Recursion and `alloca`, which need a dynamic stack.
#include "prelude.h"

NOINLINE uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

NOINLINE uint odd_turn(uint n, uint* trail);
NOINLINE uint even_turn(uint n, uint* trail) {
  uint own[3] = {n, *trail, 7};
  return n == 0 ? *trail : odd_turn(n - 1, &own[n % 3]) * 3 + own[(n + 1) % 3];
}
NOINLINE uint odd_turn(uint n, uint* trail) {
  *trail += n;
  return n == 0 ? 1 : even_turn(n - 1, trail);
}

KERNEL(recursion) {
  uint trail = IN(uint, 2);
  OUT(uint, fibonacci(IN(uint, 0) % 9));
  OUT(uint, even_turn(IN(uint, 1) % 20, &trail));
}

NOINLINE uint on_the_stack(const uint* values, uint count) {
#ifdef __GFX7__  // where LLVM 22 crashes on a size that differs between lanes
  uint copy[20];
#else
  uint* copy = static_cast<uint*>(__builtin_alloca(count * sizeof(uint)));
#endif
  for (uint i = 0; i < count; ++i) copy[i] = values[i] * i;
  const uint turned = odd_turn(2, &copy[values[0] % count]);
  return turned + copy[count - 1];
}

KERNEL(dynamic_stack) { OUT(uint, on_the_stack(in->uints, IN(uint, 31) % 20 + 1)); }
