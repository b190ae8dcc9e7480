#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "sim/state/memory.h"
#include "sim/state/twin_pages.h"

namespace gfxsim::hip {

/// How many freed allocations are remembered. It is fewer than the device keeps in quarantine, so
/// the host cannot have been given their addresses.
inline constexpr size_t kMostFreed = sim::AddressAllocator::kMostQuarantined / 4;

/// Pinned and managed memory that is mapped twice, so that the checks can see the host's reads.
/// The runtime's lock guards it.
class Twins {
 public:
  /// Linux allows a process only so many mappings, and each twin takes four.
  static constexpr size_t kMostTwins = 2048;

  bool is_full() const { return twins_.size() == kMostTwins; }

  const sim::Region& allocate(sim::Memory& memory, uint64_t size, const std::string& name);

  /// For a region that has been freed. Does nothing unless it is a twin.
  void retire(sim::Memory& memory, uint64_t base);

  void for_each(void (sim::TwinPages::*action)());

 private:
  struct Twin {
    std::unique_ptr<sim::TwinPages> pages;
    uint64_t reservation;
  };

  std::map<uint64_t, Twin> twins_;  // by base
  std::deque<std::unique_ptr<sim::TwinPages>> retired_;
};

}  // namespace gfxsim::hip
