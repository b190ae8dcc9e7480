#pragma once

#include <cstdint>

#include "isa/element.h"

namespace gfxsim::isa {

struct Operation;

/// A conversion to or from floats of 8 bits or fewer, or one that rounds stochastically. There are
/// over a hundred, and they differ in nothing else than this.
struct Conversion {
  enum class Scale : uint8_t {
    none,
    exponent,  // that of the last source, an f32
    selected,  // a byte of some lane's last source, which `scale_sel` picks
  };

  Element to;
  Element from;
  unsigned count;  // of values in each lane
  Scale scale;
  bool stochastic;  // the source after the values is the seed
};

/// Null if the operation is no such conversion.
const Conversion* conversion_of(const Operation& operation);

}  // namespace gfxsim::isa
