#include "sim/analysis/scalar_body.h"

#include <array>
#include <numeric>

#include "sim/semantics/body.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// The body runs on a frame of its own, in which its inputs and then its outputs lie in order.
ScalarResults run_scalar_body(const isa::Operation& operation, std::span<const uint64_t> inputs) {
  const Body& body = *find_body(Backend::portable, operation.name);
  std::array<uint32_t, MicroOp::kMaxSlots> frame{};
  unsigned next = 0;
  for (auto input = inputs.begin(); const Port& port : body.inputs) {
    for (unsigned i = 0; i < port.slots(); ++i) frame.at(next++) = *input >> (32 * i);
    ++input;
  }

  std::array ops{MicroOp{body.handler}, kReturn};
  std::iota(ops[0].slots.begin(), ops[0].slots.end(), 0);
  Wave wave{.frame = frame.data()};
  body.handler(wave, ops.data());

  ScalarResults results;
  for (const Port& port : body.outputs) {
    uint64_t output = 0;
    for (unsigned i = 0; i < port.slots(); ++i) output |= uint64_t{frame.at(next++)} << (32 * i);
    (port.kind == Port::Kind::bit ? results.scc : results.value) = output;
  }
  return results;
}

}  // namespace gfxsim::sim
