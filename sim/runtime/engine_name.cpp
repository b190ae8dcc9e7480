#include "sim/runtime/engine_name.h"

#include "isa/error.h"

namespace gfxsim::sim {

Engine parse_engine(std::string_view text) {
  if (text == "auto") return Engine::automatic;
  if (text == "interp") return Engine::interpreter;
  if (text == "jit") return Engine::jit;
  throw InputError("no engine is named '{}'; there are auto, interp and jit", text);
}

}  // namespace gfxsim::sim
