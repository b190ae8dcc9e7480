#include "sim/semantics/recording.h"

#include <utility>

#include "sim/semantics/body.h"

namespace gfxsim::sim {
namespace {

thread_local Recording unfinished;

}  // namespace

Recording Recording::of(const Body& body) {
  body.record();
  return std::exchange(unfinished, {});
}

Recording::Value Recording::append(const Node& node) {
  unfinished.nodes.push_back(node);
  return static_cast<Value>(unfinished.nodes.size() - 1);
}

void Recording::output(const Output& output) { unfinished.outputs.push_back(output); }

}  // namespace gfxsim::sim
