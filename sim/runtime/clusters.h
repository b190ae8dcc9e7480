#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "sim/state/barrier.h"

namespace gfxsim::sim {

/// Gives the workgroups of each cluster the same barrier, whichever of them starts first.
class Clusters {
 public:
  std::shared_ptr<ClusterBarrier> join(uint64_t cluster, unsigned size) {
    const std::scoped_lock lock(mutex_);
    auto& [barrier, joined] = forming_[cluster];
    if (barrier == nullptr) barrier = std::make_shared<ClusterBarrier>(size);
    std::shared_ptr<ClusterBarrier> shared = barrier;
    if (++joined == size) forming_.erase(cluster);
    return shared;
  }

 private:
  struct Forming {
    std::shared_ptr<ClusterBarrier> barrier;
    unsigned joined = 0;
  };

  std::mutex mutex_;
  std::map<uint64_t, Forming> forming_;
};

}  // namespace gfxsim::sim
