#pragma once

#include <cstdint>
#include <span>

#include "sim/jit/graph.h"
#include "sim/semantics/backend/primitive.h"

namespace gfxsim::sim::jit {

/// A strip of a Word, or of a Wide in the order that avx2.h gives it.
struct Strip {
  Value first = kNoValue;
  Value second = kNoValue;

  bool is_wide() const { return second != kNoValue; }
};

/// Adds any primitive that depends only on its sources.
Strip apply_primitive(Graph& graph, Primitive primitive, std::span<const Strip> sources);

}  // namespace gfxsim::sim::jit
