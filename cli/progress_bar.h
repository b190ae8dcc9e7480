#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace gfxsim::cli {

/// Shows how far a launch has come, on a terminal, from its first second until this is destroyed.
class ProgressBar {
 public:
  explicit ProgressBar(uint64_t workgroups);

  /// Returns the counter for the launch's finished workgroups, or null if no bar is shown.
  std::atomic<uint64_t>* counter() { return painter_.joinable() ? &finished_ : nullptr; }

 private:
  void paint_until(const std::stop_token& stop) const;

  uint64_t total_;
  std::atomic<uint64_t> finished_ = 0;
  std::jthread painter_;
};

}  // namespace gfxsim::cli
