#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>

namespace gfxsim::sim {

/// A recursive mutex that threads get in the order in which they ask. With an ordinary one, a
/// thread that runs a spinning kernel could keep out the host that the kernel is waiting for.
class FairMutex {
 public:
  void lock() {
    if (!is_held_here()) {
      const uint64_t ticket = next_ticket_++;
      if (serving_ != ticket) {
        std::unique_lock lock(mutex_);
        served_.wait(lock, [&] { return serving_ == ticket; });
      }
      owner_.store(std::this_thread::get_id(), std::memory_order_relaxed);
    }
    ++depth_;
  }

  void unlock() {
    if (--depth_ != 0) return;
    owner_.store({}, std::memory_order_relaxed);
    const std::scoped_lock lock(mutex_);
    ++serving_;
    served_.notify_all();
  }

  bool is_held_here() const {
    return owner_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  /// While it is held, whether another thread is waiting for it.
  bool is_wanted() const { return next_ticket_ - serving_ > 1; }

 private:
  std::atomic<uint64_t> next_ticket_ = 0;
  std::atomic<uint64_t> serving_ = 0;
  std::atomic<std::thread::id> owner_;
  unsigned depth_ = 0;
  std::mutex mutex_;
  std::condition_variable served_;
};

}  // namespace gfxsim::sim
