#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "isa/operation.h"
#include "sim/checks/finding.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// What some of a launch's waves have done. Tallies add up to the same whatever ran where.
class Tally {
 public:
  /// Offsets count from `entry`.
  explicit Tally(uint64_t entry) : entry_(entry) {}

  IssueCounts issued;

  /// The wave broke the rule of `finding` at `address`.
  void count(const Finding& finding, uint64_t address, const Wave& wave);

  void note_approximate(const isa::Operation& operation) {
    if (std::ranges::count(approximate_, &operation) == 0) approximate_.push_back(&operation);
  }

  void add(const Tally& other);

  std::vector<Finding> findings() const;  // by offset
  std::vector<std::string> approximate() const;

 private:
  struct Entry {
    Finding finding;
    std::pair<uint64_t, unsigned> first;  // the workgroup's ordinal, and the wave
  };

  uint64_t entry_;
  std::map<std::pair<uint64_t, std::string>, Entry> entries_;  // by address and rule
  std::vector<const isa::Operation*> approximate_;
};

}  // namespace gfxsim::sim
