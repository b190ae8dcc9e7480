#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/ir/pure.h"
#include "sim/semantics/recording.h"
#include "sim/state/wave.h"

namespace gfxsim::sim::uninit {

using Lanes = std::array<uint32_t, 64>;

/// An operation, with the primitives that its body applies.
struct PureOp {
  const Recording* recording;
  ir::Pure op;
  bool scalar;
  int32_t offset;  // of its instruction

  const Recording::Node& node(Recording::Value index) const { return recording->nodes[index]; }
  Slot slot_of(const Recording::Node& input) const { return op.slots[input.immediate]; }
};

/// The intermediate values of an operation that is about to run. Few rules ask for any, so each is
/// computed only on demand.
class NodeValues {
 public:
  void reset(const PureOp& pure, const Wave& wave, unsigned lanes);

  const Lanes& operator[](Recording::Value index) { return evaluated(index).low; }

 private:
  struct Values {
    Lanes low;
    Lanes high;  // of an f64
    bool is_wide;
    bool is_ready;
  };

  const Values& evaluated(Recording::Value index);
  void read_input(const Recording::Node& input, Lanes& result);
  void evaluate(const Recording::Node& operation, Values& result);

  /// Calls `function` for each lane, with `kSources` values of type `Source`.
  template <class Source, size_t kSources>
  void map(const Recording::Node& operation, Values& result, auto function);

  const PureOp* pure_ = nullptr;
  const uint32_t* frame_ = nullptr;
  unsigned lanes_ = 0;
  std::vector<Values> nodes_;
};

}  // namespace gfxsim::sim::uninit
