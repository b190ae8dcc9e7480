// What the compiler turns printf into calls this. The buffer starts with the bytes that are used,
// and then has its capacity.
global uint* __printf_alloc(uint size) {
  global uint* const buffer = ((global uint* constant*)__builtin_amdgcn_implicitarg_ptr())[9];
  if (buffer[0] + size > buffer[1]) return 0;
  return buffer + 2 + __atomic_fetch_add(buffer, size, __ATOMIC_RELAXED) / 4;
}

kernel void vectors(int n, float x, double y) {
  printf("%d: %s|%s|%c|%.1f|%e|%lu\n", n, "seven", "", 'a' + n, x, y, (ulong)n << 33);
  printf("%v2hhd %v3hhu %#v4hx %.1v3hlf %.0v2lf\n", (char2)(-n, n), (uchar3)(250, n, 1),
         (ushort4)(0xffff, n, 1, 2), (float3)(x, -x, 0), (double2)(y, 1));
}

kernel void fail() {
  printf("before\n");
  __builtin_trap();
}

kernel void damage() {
  printf("whole\n");
  *__printf_alloc(4) = 1234;
}

kernel void overflow() {
  printf("whole\n");
  __printf_alloc((64 << 20) - 4);
  printf("lost\n");
}
