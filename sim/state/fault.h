#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gfxsim::sim {

enum class FaultKind : uint8_t {
  address,
  illegal_instruction,
  unsupported_instruction,
  trap,
  deadlock,
  instruction_limit,
};

/// Thrown by an instruction that cannot go on. The engine that catches it knows the place.
struct WaveFault {
  FaultKind kind;
  std::string message;
  std::optional<unsigned> lane;
};

}  // namespace gfxsim::sim
