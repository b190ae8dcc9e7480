// Compiled to flush f32 denormals. A division then switches MODE for a few instructions.
#include "prelude.h"

static float flush(float x) { return EACH(abs)(x) < FLT_MIN ? EACH(copysign)(0.0f, x) : x; }

#ifdef __AMDGCN__
#define FLUSHED(x) (x)
#else
#define FLUSHED(x) flush(x)
#endif

// Whether a result that rounds up to the least normal number is flushed is open.
static float settled(float x) { return EACH(abs)(x) == FLT_MIN ? EACH(copysign)(0.0f, x) : x; }

KERNEL(flushed_arithmetic) {
  const float a = FLUSHED(IN(float, 0)), b = FLUSHED(IN(float, 1)), c = FLUSHED(IN(float, 2));
  OUT(float, FLUSHED(a + b));
  OUT(float, settled(FLUSHED(a * c)));
  OUT(float, settled(FLUSHED(EACH(fma)(a, b, c))));
  OUT(float, FLUSHED(FLUSHED(b * 0.75f) + c));
  OUT(float, settled(FLUSHED(flush(a) / flush(b))));
  OUT(float, FLUSHED(c - b));
  OUT(double, IN(double, 0) * IN(double, 1));
}
