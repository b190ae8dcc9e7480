#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/state/memory.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

class Tally;

/// Completes each time that every wave which has not ended has signalled it.
class Barrier {
 public:
  Barrier() = default;
  explicit Barrier(unsigned members) : members_(members) {}

  unsigned members() const { return members_; }
  unsigned signals() const { return signals_; }
  unsigned completions() const { return completions_; }

  void signal() {
    ++signals_;
    settle();
  }
  void leave() {
    --members_;
    settle();
  }

 private:
  void settle() {
    if (signals_ == 0 || signals_ < members_) return;
    signals_ = 0;
    ++completions_;
  }

  unsigned members_ = 0;
  unsigned signals_ = 0;
  unsigned completions_ = 0;
};

/// Remembers the region that each access site used last, which is nearly always its next one too.
class RegionCache {
 public:
  explicit RegionCache(const Memory& memory) : memory_(&memory) { recent_.fill(&kNowhere); }

  const Memory& memory() const { return *memory_; }

  /// The region that holds `address`, or an empty one. `site` is any number for the instruction.
  const Region& find(unsigned site, uint64_t address) {
    const Region*& region = recent_[site % recent_.size()];
    if (address - region->base >= region->size) [[unlikely]] {
      const Region* found = memory_->find(address);
      region = found != nullptr ? found : &kNowhere;
    }
    return *region;
  }

 private:
  static const Region kNowhere;

  const Memory* memory_;
  std::array<const Region*, 64> recent_;
};

/// What the waves of a workgroup share.
struct Workgroup {
  RegionCache regions;
  Tally* tally = nullptr;
  std::span<std::byte> lds;    // readable and zero to the end of its last line
  uint32_t scratch_bytes = 0;  // for each lane, and likewise readable
  uint64_t ordinal = 0;        // its place in the order in which workgroups start
  std::array<uint32_t, 3> id{};
  Barrier barrier;
  bool polled = false;  // a wave has read memory in a way that suggests it waits for another
  std::span<Wave> waves;

  /// A stack is mostly unused, so the next group here clears only as much as this one reached.
  void note_scratch_use(uint64_t end) { scratch_reached = std::max(scratch_reached, end); }
  uint64_t scratch_reached = 0;
};

}  // namespace gfxsim::sim
