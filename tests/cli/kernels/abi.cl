// Kernels that show what a launch gave them.
#include "ids.h"

#define NOINLINE __attribute__((noinline))
#define INLINE __attribute__((always_inline))  // for builtins that work only in a kernel itself
#define UP_TO_1024 __attribute__((amdgpu_flat_work_group_size(1, 1024)))
#define DEVICE __MEMORY_SCOPE_DEVICE

static void synchronise(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

static NOINLINE uint packed_ids(void) {
  return LOCAL_X | LOCAL_Y << 8 | LOCAL_Z << 12 | GROUP_X << 16 | GROUP_Y << 20 | GROUP_Z << 24;
}

kernel void ids(uint4 block, global uint* out) {
  const uint x = GROUP_X * block.x + LOCAL_X;
  const uint y = GROUP_Y * block.y + LOCAL_Y;
  const uint z = GROUP_Z * block.z + LOCAL_Z;
  out[(z * __builtin_amdgcn_grid_size_y() + y) * __builtin_amdgcn_grid_size_x() + x] +=
      1u << 31 | packed_ids();
}

kernel UP_TO_1024 void active_lanes(global ulong* out) {
  out[LOCAL_X / __builtin_amdgcn_wavefrontsize()] = __builtin_amdgcn_ballot_w64(true);
}

kernel INLINE void packet(global uint* out) {
  constant uint* words = (constant uint*)__builtin_amdgcn_dispatch_ptr();
  for (int i = 0; i < 16; ++i) out[i] = words[i];
  out[16] = (ulong)__builtin_amdgcn_kernarg_segment_ptr() == ((constant ulong*)words)[5];
  // The descriptor that the packet points at starts with the sizes of LDS and scratch.
  out[17] = ((constant uint*)((constant ulong*)words)[4])[0];
}

kernel void hidden(uint count, local uint* dynamic, global uint* out) {
  constant uint* words = (constant uint*)__builtin_amdgcn_implicitarg_ptr();
  *dynamic = 0;
  for (uint i = 0; i < count; ++i) out[i] = words[i];
}

typedef struct {
  uchar tag;
  uint words[3];
} Record;

kernel void values(char a, double b, ushort c, float4 d, Record e, long f, global ulong* out) {
  const ulong all[] = {a,     __builtin_astype(b, ulong), c, __builtin_astype(d.w, uint),
                       e.tag, e.words[2],                 f};
  for (int i = 0; i < 7; ++i) out[i] = all[i];
}

// Reverses a workgroup's values through each kind of LDS in turn.
kernel INLINE UP_TO_1024 void lds(uint last, local uchar* bytes, local uint4* vectors, global uint* out) {
  local uint fixed[1024];
  local uint* dynamic = (local uint*)(ulong)__builtin_amdgcn_groupstaticsize();
  const uint i = LOCAL_X;
  fixed[i] = GROUP_X * 1000 + i;
  dynamic[i] = 3 * i;
  bytes[i] = i;
  vectors[i] = 5 * i;
  synchronise();
  global uint* mine = out + 5 * (GROUP_X * (last + 1) + i);
  mine[0] = fixed[last - i];
  mine[1] = dynamic[last - i];
  mine[2] = bytes[last - i];
  mine[3] = vectors[last - i].w;
  mine[4] = (uint)(ulong)vectors % 16;
}

kernel void scratch(uint step, global uint* out) {
  const uint id = GROUP_X * 100 + LOCAL_X;
  uint table[200];
  for (uint i = 0; i < 200; ++i) table[i * step % 200] = id * i;
  synchronise();
  out[id] = table[id % 200];
}

#ifndef __GFX6__
static NOINLINE void add_through(uint* pointer, uint value) { *pointer += value; }

kernel void generic_pointers(global uint* out) {
  local uint shared[64];
  const uint i = LOCAL_X;
  uint own = 100;
  shared[i] = 2000;
  add_through(i % 3 == 0 ? (uint*)&own : i % 3 == 1 ? (uint*)&shared[i] : (uint*)&out[i], i);
  out[i] += own + shared[i];
}

// Each work-item reads a variable on the stack of one in another wave.
kernel void foreign_stacks(global uint* out) {
  uint* local pointers[64];
  uint own = GROUP_X * 100 + LOCAL_X;
  pointers[LOCAL_X] = &own;
  synchronise();
  out[GROUP_X * 64 + LOCAL_X] = *pointers[63 - LOCAL_X];
  synchronise();
}
#endif

static NOINLINE uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// OpenCL promises not to recurse, so it takes an indirect call to make the stack dynamic.
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
kernel void recursion(global uint* out) {
  uint (*volatile function)(uint) = fibonacci;
  out[LOCAL_X] = function(LOCAL_X % 11);
}

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
global uint initialised[] = {10, 20, 30, 40, 50, 60, 70, 80};
global uint zeroed[5000];
global uint* global relocated = &initialised[2];

kernel void globals(global uint* out) {
  const uint i = LOCAL_X;
  zeroed[4990 + i] += primes[i];
  synchronise();
  out[i] = zeroed[4997 - i] + initialised[i] * 100 + *relocated * 10000;
}

kernel void atomics(global uint* totals, global ulong* wide, global uint* tickets) {
  local uint in_group;
  const uint id = GROUP_X * 100 + LOCAL_X;
  if (LOCAL_X == 0) in_group = 0;
  synchronise();
  __scoped_atomic_fetch_add(&in_group, id, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  synchronise();
  if (LOCAL_X == 0) __scoped_atomic_fetch_add(&totals[0], in_group, __ATOMIC_RELAXED, DEVICE);
  __scoped_atomic_fetch_max(&totals[1], id, __ATOMIC_RELAXED, DEVICE);
  __scoped_atomic_fetch_add(wide, (ulong)id << 24, __ATOMIC_RELAXED, DEVICE);
  tickets[__scoped_atomic_fetch_add(&totals[2], 1, __ATOMIC_RELAXED, DEVICE)] += 1;
  uint seen = 0;
  while (!__scoped_atomic_compare_exchange_n(&totals[3], &seen, seen + 2, false, __ATOMIC_RELAXED,
                                             __ATOMIC_RELAXED, DEVICE)) {
  }
}

// Two workgroups take turns, and the one that starts first must wait first.
kernel void ping_pong(global uint* turn) {
  for (uint mine = 1 - GROUP_X; mine < 10; mine += 2) {
    while (__scoped_atomic_load_n(turn, __ATOMIC_ACQUIRE, DEVICE) != mine) {
    }
    __scoped_atomic_store_n(turn, mine + 1, __ATOMIC_RELEASE, DEVICE);
  }
}

kernel void logistic_map(global float* out) {
  const uint id = GROUP_X * 64 + LOCAL_X;
  float x = (id + 1) * 0x1p-15f;
  for (uint i = 0; i < id % 50; ++i) x = (1 - x) * x * 3.9f;
  out[id] = x;
}
