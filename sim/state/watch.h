#pragma once

#include <cstdint>

namespace gfxsim::sim {

struct Wave;

/// What an observer knows of one resident workgroup. It serves one workgroup after another, on one
/// thread at a time.
class Watch {
 public:
  Watch() = default;
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  virtual ~Watch() = default;

  /// The workgroups to come belong to the dispatch with that id.
  virtual void begin_launch(uint64_t /*id*/) {}

  /// A workgroup has its initial registers, and none of its waves has run.
  virtual void start() {}

  /// The barrier at which the wave stopped has let it go.
  virtual void resume(const Wave& /*wave*/) {}

  virtual void end(const Wave& /*wave*/) {}

  /// Every wave has ended, or one has faulted.
  virtual void finish() {}
};

}  // namespace gfxsim::sim
