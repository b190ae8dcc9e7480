#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string_view>

#include "sim/loader/code_object.h"
#include "sim/plugin/result.h"
#include "sim/runtime/dispatcher.h"
#include "sim/runtime/launch.h"
#include "sim/runtime/options.h"
#include "sim/services/services.h"
#include "sim/state/memory.h"

namespace gfxsim::sim {

/// A code object in a device's memory.
struct Module {
  std::shared_ptr<const CodeObject> code;
  uint64_t base = 0;  // the guest address of ELF address 0
};

/// A constructor or a destructor was cancelled.
class Cancelled : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// A simulated GPU: the one interface under every front end. It takes its target from the code that
/// it runs, and serves one host thread at a time.
class Device {
 public:
  Device();

  /// Buffers are allocated, filled, read and freed here.
  Memory& memory() { return memory_; }

  /// Places the segments, relocates them, and runs any constructors of global variables. Those obey
  /// the engine, the limit and the flag of `options`, and are neither checked nor recorded. Throws
  /// InputError if one faults, or Cancelled, and then leaves nothing behind.
  Module load(std::shared_ptr<const CodeObject> code, const RunOptions& options = {});

  /// Runs any destructors in the same way, after the module's last launch.
  void finalize(const Module& module, const RunOptions& options = {});

  /// Frees its code and its variables.
  void unload(const Module& module);

  /// Runs one of the module's kernels to its end or its first fault. Throws InputError, before
  /// anything runs, if the launch is not valid. What it prints goes to `stdout` and `stderr`.
  LaunchResult launch(const Module& module, const Kernel& kernel, const Launch& launch,
                      const RunOptions& options = {});

 private:
  void place_segments(const Module& module);
  void run_alone(const Module& module, const Kernel& kernel, std::string_view role,
                 const RunOptions& options);

  Memory memory_;
  const Region& queue_;
  const Region& packet_;
  const Region& arguments_;
  Services services_{memory_};
  Dispatcher dispatcher_{memory_};
  uint64_t launch_count_ = 0;
};

}  // namespace gfxsim::sim
