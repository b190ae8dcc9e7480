#pragma once

#include "isa/element.h"

namespace gfxsim::isa {

struct Operation;

/// What a matrix product computes: D = A * B + C in each of `blocks`, where A is m by k and B is
/// k by n.
struct MatrixShape {
  unsigned m;
  unsigned n;
  unsigned k;
  unsigned blocks;
  unsigned scale_span;  // how many elements along k share a scale, or 0 if there are no scales
  bool is_mfma;         // it is one of CDNA's MFMA and SMFMAC, and not a WMMA or an SWMMAC
  bool shares_b;        // the blocks are the upper and the lower half of one taller A
  bool sparse;          // A stores two of every four elements along k
  bool any_format;      // fields give the formats of A and B

  // Where fields choose a format or a sign, these are what a field of 0 means.
  Element a;
  Element b;
  Element c;
  Element d;

  unsigned stored_k() const { return sparse ? k / 2 : k; }
};

/// `operation` must be one of the matrix unit.
const MatrixShape& matrix_shape(const Operation& operation);

}  // namespace gfxsim::isa
