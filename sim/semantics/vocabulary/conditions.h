#pragma once

/// Calls `X(name, value)` for each way to compare the floats `a` and `b`. One that starts with `n`
/// is the negation, and so holds when either is a NaN.
// clang-format off
#define GFXSIM_FLOAT_CONDITIONS(X)                                \
  X(lt, a < b);                    X(nlt, !(a < b));              \
  X(le, a <= b);                   X(nle, !(a <= b));             \
  X(gt, a > b);                    X(ngt, !(a > b));              \
  X(ge, a >= b);                   X(nge, !(a >= b));             \
  X(eq, a == b);                   X(neq, !(a == b));             \
  X(lg, a < b || a > b);           X(nlg, !(a < b || a > b));     \
  X(u, is_nan(a) || is_nan(b));    X(o, !(is_nan(a) || is_nan(b)))
// clang-format on
