#pragma once

#include <memory>

#include "sim/launch/dispatch.h"
#include "sim/loader/code_object.h"
#include "sim/lowering/context.h"
#include "sim/passes/observer.h"

namespace gfxsim::sim {

/// A launch that is about to start. All of it lasts until the launch has ended.
struct Subject {
  const CodeObject& code;
  uint64_t base;  // the guest address of the code object's address 0
  const Kernel& kernel;
  const Dispatch& dispatch;
};

/// Records launches, one after another, or lets someone look into them. They are interpreted, so
/// every register is in its frame between instructions.
class Instrument {
 public:
  Instrument() = default;
  Instrument(const Instrument&) = delete;
  Instrument& operator=(const Instrument&) = delete;
  virtual ~Instrument() = default;

  virtual bool needs_one_thread() const = 0;

  /// Whether the checks hear of an instruction or an access before its observer does.
  virtual bool follows_checks() const { return false; }

  virtual void begin(const Subject& subject) = 0;

  /// For the launch that has begun, or null to leave it alone.
  virtual std::unique_ptr<Observer> new_observer(const LoweringContext& context) = 0;

  /// The observer and its watches are gone by now.
  virtual void end(const LaunchResult& result) = 0;
};

}  // namespace gfxsim::sim
