// Private arrays, structs, constant tables, unaligned access, LDS and barriers.
#include "prelude.h"

#define PRIVATE_ARRAY(T, N, size)                                      \
  {                                                                    \
    T##N array[size];                                                  \
    for (int i = 0; i < size; ++i) array[i] = VECTOR_IN(T, N, i % 8);  \
    for (int i = 0; i < 3; ++i) array[IN(uint, i) % size] += array[i]; \
    OUT(T##N, array[IN(uint, 3) % size]);                              \
    OUT(T##N, array[GROUP_IN(uint, , 4) % size]);                      \
  }

// The compiler keeps the small ones in registers or LDS.
KERNEL(small_arrays) {
  PRIVATE_ARRAY(char, , 5) PRIVATE_ARRAY(half, , 8) PRIVATE_ARRAY(int, , 12)
  PRIVATE_ARRAY(double, , 4)
}

KERNEL(large_arrays) {
  PRIVATE_ARRAY(char, , 301) PRIVATE_ARRAY(short, , 203) PRIVATE_ARRAY(ulong, , 70)
  PRIVATE_ARRAY(float, 3, 40) PRIVATE_ARRAY(uint, 4, 300)
}

typedef struct {
  char tag;
  double weight;
  short counts[3];
  union {
    uint word;
    uchar bytes[4];
  };
  half2 pair;
} Record;

typedef struct __attribute__((packed)) {
  uchar first;
  ulong wide;
  short narrow;
  int word;
} Packed;

NOINLINE Record updated(Record record, uint choice) {
  record.counts[choice % 3] += record.tag;
  record.bytes[choice >> 30] ^= 0x5a;
  record.weight *= record.pair.y;
  return record;
}

NOINLINE long total(const Packed* packed) { return packed->wide + packed->narrow + packed->word; }

KERNEL(structs) {
  Record records[3];
  for (int i = 0; i < 3; ++i) {
    records[i] = (Record){IN(char, i), IN(double, i), {IN(short, i), -2, 3}, {IN(uint, i)},
                          VECTOR_IN(half, 2, i)};
  }
  records[IN(uint, 4) % 3] = updated(records[IN(uint, 5) % 3], IN(uint, 6));
  const Record record = records[IN(uint, 7) % 3];
  OUT(int, record.tag + record.counts[0] + 3 * record.counts[1] + 5 * record.counts[2]);
  OUT(double, record.weight);
  OUT(uint, record.word);
  OUT(half2, record.pair);

  Packed packed[2] = {((global const Packed*)in->uchars)[IN(uint, 8) % 8],
                      ((global const Packed*)group_in->uchars)[1]};
  OUT(long, total(&packed[IN(uint, 9) & 1]));
}

constant short kPrimes[] = {2, -3, 5, -7, 11, -13, 17, -19, 23, -29, 31};
constant double kRoots[] = {1.0, 1.4142135623730951, 1.7320508075688772, 2.0, 2.23606797749979};

KERNEL(constants) {
  OUT(int, kPrimes[IN(uint, 0) % 11]);
  OUT(int, kPrimes[GROUP_IN(uint, , 0) % 11]);
  OUT(double, kRoots[IN(uint, 1) % 5]);
  OUT(double, kRoots[GROUP_IN(uint, , 1) % 5]);
  OUT(int, GROUP_IN(char, , 5) + GROUP_IN(uchar, , 6) + GROUP_IN(ushort, , 7));
  OUT(uint16, GROUP_IN(uint, 16, 1));
  OUT(uint3, GROUP_IN(uint, 3, 1));
}

#define EXCHANGE(T, N)                              \
  {                                                 \
    local T##N* cells = (local T##N*)lds;           \
    cells[local_id()] = VECTOR_IN(T, N, 0);         \
    cells[local_id() + BLOCK] = VECTOR_IN(T, N, 1); \
    sync_group();                                   \
    const uint other = IN(uint, 0) % BLOCK;         \
    OUT(T##N, cells[other] - cells[other + 64]);    \
    OUT(T##N, cells[other + 1] + cells[7]);         \
    sync_group();                                   \
  }

KERNEL(lds_exchange) {
  EXCHANGE(char, ) EXCHANGE(ushort, ) EXCHANGE(half, ) EXCHANGE(int, ) EXCHANGE(double, )
  EXCHANGE(uchar, 4) EXCHANGE(float, 3) EXCHANGE(uint, 4)
}

KERNEL(lds_unaligned) {
  local Packed* cells = (local Packed*)lds;
  cells[local_id()] = (Packed){1, IN(ulong, 0), IN(short, 0), IN(int, 0)};
  sync_group();
  const Packed packed = cells[IN(uint, 1) % BLOCK];
  OUT(long, total(&packed));
}

KERNEL(prefix_sum) {
  const uint i = local_id();
  lds[i] = IN(ulong, 0);
  for (uint distance = 1; distance < BLOCK; distance *= 2) {
    sync_group();
    const ulong before = i >= distance ? lds[i - distance] : 0;
    sync_group();
    lds[i] += before;
  }
  OUT(ulong, lds[i]);
}
