#pragma once

#include "sim/passes/observer.h"
#include "sim/plugin/dispatch.h"
#include "sim/plugin/result.h"

namespace gfxsim::sim {

/// The one way for a check or an instrument to follow launches, in which it changes nothing. Its
/// state has three lifetimes: the plugin's own spans launches, an Observer's lasts as long as the
/// code that was lowered with its probes, and a Watch's is for one resident workgroup.
class Plugin {
 public:
  /// Probes at one place run in this order, so a debugger can stop at what a check has just found.
  enum class Order : uint8_t { before_checks, check, after_checks };

  struct Needs {
    Order order = Order::check;
    bool one_thread = false;   // so that what it sees repeats
    bool interpreter = false;  // so that every register is in its frame between instructions
    bool own_code = false;     // its observers serve one launch, so the code is lowered for each
    bool probes_all = false;   // nearly every operation, which leaves the JIT nothing to join
  };

  /// What a tracer, a profiler or a debugger needs.
  static constexpr Needs instrument(Order order) { return {order, true, true, true, true}; }

  Plugin() = default;
  Plugin(const Plugin&) = delete;
  Plugin& operator=(const Plugin&) = delete;
  virtual ~Plugin() = default;

  virtual Needs needs() const { return {}; }

  /// Before any code is lowered for the launch. `dispatch` lasts until it has ended.
  virtual void begin(const Dispatch& /*dispatch*/) {}

  /// For a kernel's code, before any of it is lowered. `context` outlives the observers.
  virtual void add_observers(const LoweringContext& context, Observers& observers) = 0;

  virtual void end(const Dispatch& /*dispatch*/, const LaunchResult& /*result*/) {}
};

}  // namespace gfxsim::sim
