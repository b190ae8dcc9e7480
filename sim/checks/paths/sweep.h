#pragma once

#include <cstdint>
#include <optional>
#include <set>

namespace gfxsim::sim {

/// The blocks that a search has yet to visit, starting with the first. It sweeps over them in
/// order, so that what follows many loops is not visited again for each of them.
class Sweep {
 public:
  void add(uint32_t block) { waiting_.insert(block); }

  std::optional<uint32_t> next() {
    if (waiting_.empty()) return std::nullopt;
    const auto ahead = waiting_.lower_bound(position_);
    const uint32_t block =
        waiting_.extract(ahead != waiting_.end() ? ahead : waiting_.begin()).value();
    position_ = block + 1;
    return block;
  }

 private:
  std::set<uint32_t> waiting_{0};
  uint32_t position_ = 0;
};

}  // namespace gfxsim::sim
