#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/lowering/builder.h"

/// Conversions to and from floats of 8 bits or fewer, and all that round stochastically. There are
/// over a hundred, and their names say everything in which they differ.
namespace gfxsim::sim {

struct Conversion {
  struct Format {
    std::string_view name;
    unsigned bits;
  };
  enum class Scale : uint8_t {
    none,
    exponent,  // that of the last source, an f32
    selected,  // a byte of some lane's last source, which `scale_sel` picks
  };

  Format to;
  Format from;
  unsigned count = 1;  // of values in each lane
  Scale scale = Scale::none;
  bool stochastic = false;  // the source after the values is the seed

  static std::optional<Conversion> of(const isa::Operation& operation);
};

void lower_conversion(Builder& b);

}  // namespace gfxsim::sim
