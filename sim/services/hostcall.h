#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "isa/target.h"
#include "sim/state/fault.h"
#include "sim/state/memory.h"

namespace gfxsim::sim {

/// The host's side of the calls that ROCm's device libraries make. A wave takes a packet from one
/// stack, fills it, puts it on another, interrupts the host and waits for the packet to be marked
/// as served. The kernel can write all of that, so nothing read from it is trusted.
class Hostcall {
 public:
  explicit Hostcall(Memory& memory);

  /// Forgets whatever earlier launches left unfinished. None may be running.
  void reset(const isa::Target& target);

  /// Serves the packets that are ready, on any thread. Throws WaveFault if it cannot.
  void serve();

 private:
  struct Buffer;
  using Slot = std::array<uint64_t, 8>;  // one lane's arguments, and then its results

  void reset_buffer();
  void serve_packet(uint64_t index);

  /// Gives the descriptor for the next part, or after the last the result of `printf`.
  uint64_t add_to_message(const Slot& part);

  Buffer& buffer_;
  std::mutex mutex_;
  std::unordered_map<uint64_t, std::vector<uint64_t>> messages_;  // those not yet ended, by id
  uint64_t next_id_ = 0;
  uint64_t held_words_ = 0;
  std::optional<WaveFault> failure_;
};

}  // namespace gfxsim::sim
