// C++ on the device: virtual calls, lambdas, templates, destructors, bit-fields and wide types.
#include "prelude.h"

struct Shape {
  __device__ virtual float area() const { return 0; }
  __device__ virtual int corners() const { return 0; }
};

struct Circle final : Shape {
  float radius;
  __device__ explicit Circle(float r) : radius(r) {}
  __device__ float area() const override { return 3.14159f * radius * radius; }
};

struct Rectangle final : Shape {
  float width, height;
  __device__ Rectangle(float w, float h) : width(w), height(h) {}
  __device__ float area() const override { return width * height; }
  __device__ int corners() const override { return 4; }
};

KERNEL(virtual_calls) {
  const Circle circle(IN(float, 0));
  const Rectangle rectangle(IN(float, 1), IN(float, 2));
  const Shape* shapes[] = {&circle, &rectangle};
  OUT(float, shapes[IN(uint, 0) & 1]->area());
  OUT(int, shapes[GROUP_IN(uint, , 0) & 1]->corners());
}

template <typename T, typename Less>
static __device__ void quicksort(T* first, T* last, Less less) {
  if (last - first < 2) return;
  T* middle = first;
  for (T* p = first; p != last; ++p) {
    if (p != last - 1 && !less(*p, last[-1])) continue;
    const T moved = *p;
    *p = *middle;
    *middle++ = moved;
  }
  quicksort(first, middle - 1, less);
  quicksort(middle, last, less);
}

struct Tracer {
  uint& trace;
  uint mark;
  __device__ ~Tracer() { trace = trace * 33 + mark; }
};

KERNEL(templates) {
  short values[12];
  __builtin_memcpy(values, in->shorts, sizeof values);
  const short key = IN(short, 20);
  quicksort(values, values + 12, [key](short a, short b) { return (a ^ key) < (b ^ key); });
  uint trace = 0;
  for (const short value : values) {
    const Tracer outer{trace, static_cast<uint>(value)};
    if (value % 3 == 0) continue;
    const Tracer inner{trace, 1};
    if (value > 30000) break;
  }
  OUT(uint, trace);
}

struct Fields {
  int low : 5;
  uint middle : 13;
  long wide : 41;
  bool flag : 1;
};

NOINLINE void advance(Fields& fields) {
  fields.low += fields.flag;
  fields.wide ^= static_cast<long>(fields.middle) << 27;
}

KERNEL(bit_fields) {
  Fields fields{IN(int, 0), IN(uint, 1), IN(long, 0), IN(int, 2) < 0};
  advance(fields);
  OUT(long, fields.low + 3 * fields.middle + 5 * fields.wide);
}

KERNEL(wide_integers) {
  using Wide = unsigned __int128;
  const Wide a = static_cast<Wide>(IN(ulong, 0)) << 64 | IN(ulong, 1), b = IN(ulong, 2) | 1;
  OUT(ulong, a * b >> 64);
  OUT(ulong, (a + (b << 30)) >> (IN(uint, 0) & 127));
  OUT(ulong, a / b);
  OUT(long, static_cast<_BitInt(37)>(IN(long, 3)) * static_cast<_BitInt(37)>(IN(long, 4)));
}

KERNEL(bfloats) {
  const __bf16 a = IN(float, 0), b = IN(float, 1);
  OUT(float, a);
  OUT(float, static_cast<__bf16>(a + b));
  OUT(float, static_cast<__bf16>(a * b));
  OUT(float, a < b ? a : b);
  OUT(half, IN(half, 0) * IN(half, 1) + IN(half, 2));
}
