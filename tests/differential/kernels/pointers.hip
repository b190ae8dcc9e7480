// Generic pointers, device variables, static LDS and exchange between lanes.
#include "prelude.h"

template <typename T>
NOINLINE T accumulate(T* cell, T value) {
  const T before = *cell;
  *cell += value;
  return before;
}

NOINLINE ulong add_atomically(ulong* cell, ulong value) {
  return __scoped_atomic_fetch_add(cell, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// One access reaches global memory, LDS and scratch, in different lanes.
#define ANYWHERE(T)                                                        \
  {                                                                        \
    T own = IN(T, 0);                                                      \
    T* cells[] = {&own, (T*)(lds + local_id()), COLUMN(T, "global") + id}; \
    *cells[1] = IN(T, 1);                                                  \
    *cells[2] = IN(T, 2);                                                  \
    OUT(T, accumulate(cells[IN(uint, 3) % 3], IN(T, 4)));                  \
    OUT(T, own);                                                           \
    OUT(T, *cells[1]);                                                     \
  }

KERNEL(generic_pointers) {
  ANYWHERE(char) ANYWHERE(ushort) ANYWHERE(float) ANYWHERE(ulong)
  ulong own = 5;
  lds[local_id()] = 6;
  ulong* cells[] = {&own, lds + local_id(), COLUMN(ulong, "global") + id};
  ulong* cell = cells[IN(uint, 5) % 3];
  OUT(ulong, add_atomically(cell, IN(ulong, 5)));
  OUT(ulong, *cell);
}

__constant__ int weights[] = {3, -1, 4, -1, 5, -9, 2, -6};
__device__ uint history[ITEMS];
__device__ double scales[] = {0.5, -1.25, 1e100};
__device__ double* scale_pointers[] = {&scales[2], &scales[0]};

KERNEL(device_variables) {
  OUT(int, weights[IN(uint, 0) % 8] * weights[GROUP_IN(uint, , 0) % 8]);
  OUT(double, *scale_pointers[IN(uint, 1) & 1]);
  history[id] += IN(uint, 2);
  sync_group();
  OUT(uint, history[group_id() * BLOCK + IN(uint, 3) % BLOCK]);
}

// LDS that belongs to a function, not to the kernel.
template <typename T>
NOINLINE T from_item(T value, uint source) {
  __shared__ T cells[BLOCK];
  cells[local_id()] = value;
  sync_group();
  value = cells[source];
  sync_group();
  return value;
}

KERNEL(function_lds) {
  OUT(double, from_item(IN(double, 0), BLOCK - 1 - local_id()));
  OUT(short, from_item(IN(short, 0), IN(uint, 0) % BLOCK));
}

// Within 32 work-items, so that the wave size does not show.
#if defined(__AMDGCN__) && !defined(__GFX7__)
static __device__ uint shuffle(uint value, uint lane) {
  const uint own = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  return __builtin_amdgcn_ds_bpermute(4 * ((own & 32) + lane), value);
}
#define mirror_row(value) __builtin_amdgcn_update_dpp(0U, value, 0x140, 15, 15, false)
#else
static __device__ uint shuffle(uint value, uint lane) {
  return from_item(value, (local_id() & ~31) + lane);
}
#define mirror_row(value) from_item(value, local_id() ^ 15)
#endif

KERNEL(lanes) {
  uint sum = IN(uint, 0);
  for (uint step = 16; step != 0; step /= 2) sum += shuffle(sum, local_id() % 32 ^ step);
  OUT(uint, sum);
  OUT(uint, shuffle(IN(uint, 1), IN(uint, 2) % 32));
  OUT(uint, mirror_row(IN(uint, 3)) + sum);
}
