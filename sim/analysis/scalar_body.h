#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "isa/operation.h"

namespace gfxsim::sim {

/// What a scalar instruction writes, as far as that is known.
struct ScalarResults {
  std::optional<uint64_t> value;
  std::optional<uint64_t> scc;  // all ones or zero, as in a frame
};

/// Runs the body of a scalar operation. `inputs` are its sources, and then SCC if it reads that.
ScalarResults run_scalar_body(const isa::Operation& operation, std::span<const uint64_t> inputs);

}  // namespace gfxsim::sim
