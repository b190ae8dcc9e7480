#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "bindings/hip/call.h"
#include "sim/report/diagnostic.h"
#include "sim/runtime/device.h"

namespace gfxsim::hip {

/// A code object on the device.
class LoadedCode {
 public:
  LoadedCode(sim::Module loaded, std::string input)
      : module(std::move(loaded)), locator(std::move(input), *module.code) {}

  /// A kernel that cannot loop cannot wait for anything.
  bool may_loop(const sim::Kernel& kernel);

  sim::Module module;
  sim::Locator locator;
  bool has_managed_variables = false;

 private:
  std::mutex mutex_;
  std::unordered_map<const sim::Kernel*, bool> loops_;
};

struct Function {
  std::shared_ptr<LoadedCode> code;
  const sim::Kernel* kernel = nullptr;

  const isa::Target& target() const { return code->module.code->target(); }
};

/// The simulated device, which does one thing at a time.
class Gpu {
 public:
  /// Calls `use` with the device, once no kernel is running.
  template <class Use>
  auto with_device(const Use& use) {
    const std::scoped_lock lock(mutex_);
    return use(device_);
  }

  /// These run the constructors and the destructors of global variables too.
  sim::Module load(std::shared_ptr<const sim::CodeObject> code);
  void unload(const sim::Module& module);

  /// Runs the destructors of the code that is still loaded when the process ends.
  void finalize_all();

  /// For the child of a fork, which leaves those to its parent.
  void forget_destructors() { has_destructors_ = false; }

  /// Runs a valid launch, and tells the journal. After a fault nothing runs.
  void run(const Function& function, const sim::Launch& launch);

  /// The same for a launch whose workgroups may wait for each other at a grid-wide barrier.
  void run_cooperatively(const Function& function, sim::Launch launch);

  /// The error that a fault left behind. It lasts until the device is reset.
  Error fault() const { return fault_; }
  void require_no_fault() const { require(fault_ == Error::success, fault_); }
  void clear_fault() { fault_ = Error::success; }

  /// hipLimitStackSize, or 0 for the simulator's default.
  std::atomic<uint64_t> stack_bytes = 0;

 private:
  void finalize(const sim::Module& module);

  std::mutex mutex_;
  sim::Device device_;
  std::map<uint64_t, sim::Module, std::greater<>> to_finalize_;  // by base, so the latest first
  std::atomic<bool> has_destructors_ = false;
  std::atomic<Error> fault_ = Error::success;
};

}  // namespace gfxsim::hip
