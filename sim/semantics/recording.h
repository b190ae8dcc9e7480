#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/semantics/backend/primitive.h"

namespace gfxsim::sim {

struct Body;

/// A body as the primitives that it applies, for a compiler to translate.
struct Recording {
  using Value = uint16_t;  // the index of the node that makes it

  struct Node {
    Primitive primitive;
    uint8_t source_count = 0;
    std::array<Value, 3> sources{};
    uint32_t immediate = 0;  // a splat's bits, or which of a micro-op's slots is read
  };

  struct Output {
    unsigned slot;  // which of the micro-op's
    Value value;
    bool is_bit;
  };

  std::vector<Node> nodes;
  std::vector<Output> outputs;

  /// `body` is one of the recorder's.
  static Recording of(const Body& body);

  // These add to the recording that `of` is making on this thread.
  static Value append(const Node& node);
  static void output(const Output& output);
};

}  // namespace gfxsim::sim
