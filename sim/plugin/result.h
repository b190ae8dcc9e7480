#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sim/plugin/finding.h"
#include "sim/state/fault.h"

namespace gfxsim::sim {

/// What stopped a launch.
struct Fault {
  FaultKind kind;
  Place place;
  std::string instruction;  // its text, or its words if it has none
  std::string message;      // the cause, naming neither the place nor the instruction
};

struct LaunchResult {
  uint64_t wave_instructions = 0;
  uint64_t nop_wait_states = 0;
  uint64_t issue_cycles = 0;  // the sum of every wave's issue clock
  double seconds = 0;
  std::vector<std::string> approximate;
  std::vector<Finding> findings;
  std::optional<Fault> fault;
  bool cancelled = false;
};

}  // namespace gfxsim::sim
