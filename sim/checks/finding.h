#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "isa/enum_set.h"

namespace gfxsim::sim {

enum class Check : uint8_t {
  constant_bus,
  operands,
  wait_states,
  waitcnt,
  races,
  uninit,
  implicit
};
using CheckSet = isa::EnumSet<Check, uint8_t>;

/// Where in a launch something happened.
struct Place {
  int64_t offset = 0;  // in bytes from the kernel's entry
  std::array<uint32_t, 3> workgroup{};
  unsigned wave = 0;
  std::optional<unsigned> lane;  // none for a scalar instruction
};

/// One rule broken at one instruction, with the first place where that happened.
struct Finding {
  Check check;
  std::string rule;
  Place place;
  std::string instruction;  // its text
  std::string message;      // a sentence that names neither the place nor the instruction
  std::string fix;
  uint64_t count = 0;
};

}  // namespace gfxsim::sim
