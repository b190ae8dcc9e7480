#pragma once

#include <memory>

#include "sim/plugin/plugin.h"
#include "sim/trace/blocks.h"
#include "sim/trace/filter.h"

namespace gfxsim::sim::trace {

/// Writes the blocks of each launch that it is given, for a file that has its header.
class Tracer : public Plugin {
 public:
  Tracer(Sink sink, Filter filter);
  ~Tracer() override;

  /// So that the order of atomics and the length of spins repeat, and with them the bytes.
  Needs needs() const override { return instrument(Order::before_checks); }

  void begin(const Dispatch& dispatch) override;
  void add_observers(const LoweringContext& context, Observers& observers) override;
  void end(const Dispatch& dispatch, const LaunchResult& result) override;

  class OpenLaunch;

 private:
  Sink sink_;
  Filter filter_;
  std::unique_ptr<OpenLaunch> launch_;  // null if it is filtered out
};

}  // namespace gfxsim::sim::trace
