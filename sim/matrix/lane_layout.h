#pragma once

#include "isa/target.h"
#include "sim/matrix/shape.h"

namespace gfxsim::sim::matrix {

/// A lane's registers, end to end, are a sequence of items, each of which is one element.
struct Place {
  unsigned lane;
  unsigned item;
};

/// How a wave holds a matrix, in every generation. A line is a row of A, or a column of B, C or D.
///
/// Adjacent lanes hold adjacent lines, and then those of the next block. That makes one group of
/// lanes. The steps along a line are dealt out to the groups in turn, a run at a time.
struct LaneLayout {
  unsigned lines;
  unsigned steps;
  unsigned blocks;
  unsigned blocks_abreast;  // the other blocks follow as if they were further steps
  unsigned groups;
  unsigned run;
  bool folded = false;  // the later half of each lane's items is 32 lanes higher instead

  unsigned lanes() const { return lines * blocks_abreast * groups * (folded ? 2 : 1); }
  unsigned items() const { return lines * steps * blocks / lanes(); }

  Place place(unsigned block, unsigned line, unsigned step) const {
    step += steps * (block / blocks_abreast);
    const unsigned group = step / run % groups;
    const unsigned lane = line + lines * (block % blocks_abreast + blocks_abreast * group);
    const unsigned item = step % run + run * (step / run / groups);
    return folded ? Place{lane + 32 * (item / items()), item % items()} : Place{lane, item};
  }
};

struct Layouts {
  LaneLayout a;  // and the indices of a sparse one
  LaneLayout b;
  LaneLayout sums;    // C and D
  LaneLayout scales;  // of A or of B
};

Layouts layouts_of(const Shape& shape, const isa::Target& target, unsigned wave_size);

}  // namespace gfxsim::sim::matrix
