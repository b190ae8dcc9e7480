// Kernels for trying arguments, files and faults.
#include "ids.h"

kernel void nothing(void) {}

kernel void untouched(global uchar* data) {}

kernel void copy(global const uchar* from, global uchar* to) { to[LOCAL_X] = from[LOCAL_X]; }

kernel void address_of(global const uchar* pointer, global ulong* out) { *out = (ulong)pointer; }

kernel void fill(int first, float value, global float* out) {
  out[first + (int)(GROUP_X * 128 + LOCAL_X)] = value;
}

static __attribute__((noinline)) uint fetch(global const uint* from, uint i) { return from[i]; }

kernel void gather(global const uint* from, global uint* to) { to[LOCAL_X] = fetch(from, LOCAL_X); }

constant uint table[] = {1, 2, 3, 4};

kernel void overwrite_constant(ulong zero) { *(global uint*)((ulong)table + zero) = 0; }

kernel void trap_in_group(uint group) {
  if (GROUP_X == group) __builtin_trap();
}

kernel void forever(volatile global uint* flag) {
  while (*flag == 0) {
  }
}

static __attribute__((noinline)) uint depth(uint n) { return n == 0 ? 0 : depth(n - 1) * 3 ^ n; }

kernel void descend(uint levels, global uint* out) { *out = depth(levels); }

kernel __attribute__((reqd_work_group_size(8, 4, 1))) void shaped(local float* tile, float4 scale) {
  tile[LOCAL_X] = scale.x;
}
