// Atomics in global memory and LDS, used so that their order does not show.
#include "prelude.h"

#define FETCH(operation, cell, value)                                                     \
  __scoped_atomic_fetch_##operation(cell, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#define SWAP(cell, value)                                                          \
  __scoped_atomic_exchange_n(cell, value, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE)
#define COMPARE_AND_SWAP(cell, expected, value)                                      \
  __scoped_atomic_compare_exchange_n(cell, expected, value, false, __ATOMIC_SEQ_CST, \
                                     __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)

// Each work-item has a cell to itself, so the values that come back are fixed.
#define ALONE(T, cell)                                   \
  OUT(T, SWAP(cell, IN(T, 0)));                          \
  OUT(T, FETCH(add, cell, IN(T, 1)));                    \
  OUT(T, FETCH(max, cell, IN(T, 2)));                    \
  OUT(T, FETCH(sub, cell, IN(T, 3)));                    \
  OUT(T, FETCH(min, cell, IN(T, 4)));                    \
  OUT(T, FETCH(xor, cell, IN(T, 5)));                    \
  OUT(T, FETCH(and, cell, IN(T, 6)));                    \
  OUT(T, FETCH(or, cell, IN(T, 7)));                     \
  T expected = *cell + (IN(T, 8) & 1);                   \
  OUT(int, COMPARE_AND_SWAP(cell, &expected, IN(T, 9))); \
  OUT(T, expected);

// Many work-items share a cell. Where all do, the compiler combines a wave's values first.
#define CONTENDED(T, cells)                             \
  FETCH(add, &cells[IN(uint, 0) % 8], IN(T, 1));        \
  FETCH(min, &cells[8 + IN(uint, 1) % 8], IN(T, 2));    \
  FETCH(xor, &cells[16], IN(T, 3));                     \
  if (IN(int, 2) > 0) FETCH(max, &cells[17], IN(T, 4));

#define IN_GLOBAL(T)                             \
  {                                              \
    global T* cell = COLUMN(T, "own cell") + id; \
    global T* cells = COLUMN(T, "shared cells"); \
    ALONE(T, cell) CONTENDED(T, cells)           \
  }

#define IN_LDS(T)                               \
  {                                             \
    local T* cells = (local T*)lds;             \
    local T* cell = cells + BLOCK + local_id(); \
    *cell = cells[local_id()] = 0;              \
    sync_group();                               \
    ALONE(T, cell) CONTENDED(T, cells)          \
    sync_group();                               \
    OUT(T, *cell);                              \
    OUT(T, cells[local_id()]);                  \
    sync_group();                               \
  }

KERNEL(global_words) { IN_GLOBAL(int) IN_GLOBAL(uint) }
KERNEL(global_doublewords) { IN_GLOBAL(long) IN_GLOBAL(ulong) }
KERNEL(lds_words) { IN_LDS(int) IN_LDS(uint) }
KERNEL(lds_doublewords) { IN_LDS(long) IN_LDS(ulong) }

// These become loops around a compare-and-swap of the word.
KERNEL(subwords) {
  global uchar* bytes = COLUMN(uchar, "bytes");
  global short* halfwords = COLUMN(short, "halfwords");
  FETCH(add, &bytes[IN(uint, 0) % 64], IN(uchar, 0));
  FETCH(max, &halfwords[IN(uint, 1) % 64], IN(short, 0));
}

// Small whole numbers add up exactly in any order.
#define FLOAT_ATOMICS(T)                             \
  {                                                  \
    const T value = IN(char, 0);                     \
    global T* sums = COLUMN(T, "sums and extremes"); \
    local T* cells = (local T*)lds;                  \
    cells[local_id()] = 0;                           \
    sync_group();                                    \
    FETCH(add, &sums[IN(uint, 0) % 8], value);       \
    FETCH(max, &sums[8 + IN(uint, 1) % 64], value);  \
    FETCH(add, &cells[IN(uint, 2) % 8], value);      \
    FETCH(min, &cells[8 + IN(uint, 3) % 64], value); \
    sync_group();                                    \
    OUT(T, cells[local_id()]);                       \
    sync_group();                                    \
  }

// In global memory, these decide between an instruction and a loop.
#define NATIVE [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]]
#define LOOPED [[clang::atomic(remote_memory, fine_grained_memory)]]

KERNEL(floats) {
  LOOPED FLOAT_ATOMICS(float)
  NATIVE FLOAT_ATOMICS(float)
#ifdef __GFX7__  // where LLVM 22 selects an f64 atomic that does not exist, and crashes
  LOOPED FLOAT_ATOMICS(double)
#else
  NATIVE FLOAT_ATOMICS(double)
#endif
}

// Whoever gets which ticket, each is taken once.
KERNEL(tickets) {
  global uint* counter = COLUMN(uint, "counter");
  global uint* taken = COLUMN(uint, "taken");
  if (IN(uint, 0) % 3 != 0) FETCH(add, &taken[FETCH(add, counter, 1)], 1);

  global uint* product = COLUMN(uint, "product, less one");
  uint seen = 0;
  while (!COMPARE_AND_SWAP(product, &seen, (seen + 1) * (IN(uint, 1) | 1) - 1)) continue;
}
