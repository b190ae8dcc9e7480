#pragma once

#include "isa/operation.h"
#include "sim/matrix/element.h"

namespace gfxsim::sim::matrix {

/// What an operation computes: D = A * B + C in each of `blocks`, where A is m by k and B k by n.
struct Shape {
  unsigned m;
  unsigned n;
  unsigned k;
  unsigned blocks = 1;
  bool shares_b = false;  // the blocks are the upper and the lower half of one taller A
  bool sparse = false;    // A stores two of every four elements along k
  bool any_format = false;
  unsigned scale_span = 0;  // how many elements along k share a scale, if there are scales

  // Where fields choose a format or a sign, these are what a field of 0 means.
  Element a;
  Element b;
  Element c;
  Element d;

  unsigned stored_k() const { return sparse ? k / 2 : k; }
};

/// Reads it from the name and the signature of an operation of the matrix unit.
Shape shape_of(const isa::Operation& operation);

}  // namespace gfxsim::sim::matrix
