#include "bindings/hip/gpu.h"

#include <algorithm>

#include "bindings/hip/journal.h"
#include "sim/checks/paths/flow_graph.h"

namespace gfxsim::hip {
namespace {

/// As ROCm's device library expects it. Targets with GWS keep the barrier there instead.
struct GridSync {
  uint64_t other_devices = 0;
  uint32_t grid_id = 0;
  uint32_t grid_count = 0;
  uint64_t work_items_before = 0;
  uint64_t work_items = 0;
  uint64_t barrier = 0;
  uint32_t workgroups;
};

Error error_for(const sim::Fault& fault) {
  switch (fault.kind) {
    case sim::FaultKind::address: return Error::illegal_address;
    case sim::FaultKind::deadlock:
    case sim::FaultKind::instruction_limit: return Error::launch_time_out;
    default: return Error::launch_failure;
  }
}

bool has_way_back(const sim::FlowGraph& graph) {
  for (uint32_t number = 0; const sim::FlowGraph::Block& block : graph.blocks()) {
    const auto leads_back = [&](uint32_t successor) { return successor <= number; };
    if (!block.gap.empty() || std::ranges::any_of(block.successors, leads_back)) return true;
    ++number;
  }
  return false;
}

}  // namespace

bool LoadedCode::may_loop(const sim::Kernel& kernel) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = loops_.try_emplace(&kernel, true);
  if (is_new) entry->second = has_way_back(sim::FlowGraph(*module.code, kernel));
  return entry->second;
}

sim::Module Gpu::load(std::shared_ptr<const sim::CodeObject> code) {
  const std::scoped_lock lock(mutex_);
  sim::Module module;
  try {
    module = device_.load(std::move(code), the<Journal>().settings().run);
  } catch (const InputError& error) {
    // A constructor has faulted, or gfxsim cannot place the code. Hearing of it is not enough.
    the<Journal>().add_error(error.what());
    throw Failure{Error::invalid_image};
  }
  const auto is_destructor = [](const sim::Kernel& kernel) { return kernel.metadata.finalizer; };
  if (std::ranges::any_of(module.code->kernels, is_destructor)) {
    to_finalize_.emplace(module.base, module);
    has_destructors_ = true;
  }
  return module;
}

void Gpu::unload(const sim::Module& module) {
  const std::scoped_lock lock(mutex_);
  if (to_finalize_.erase(module.base) != 0) finalize(module);
  device_.unload(module);
}

void Gpu::finalize_all() {
  if (!has_destructors_) return;
  const std::scoped_lock lock(mutex_);
  for (const auto& [base, module] : std::exchange(to_finalize_, {})) finalize(module);
}

void Gpu::finalize(const sim::Module& module) {
  if (fault_ != Error::success) return;
  try {
    device_.finalize(module, the<Journal>().settings().run);
  } catch (const InputError& error) {
    the<Journal>().add_error(error.what());
  }
}

void Gpu::run(const Function& function, const sim::Launch& launch) {
  Journal& journal = the<Journal>();
  const std::scoped_lock lock(mutex_);
  if (fault_ != Error::success) return;

  sim::LaunchResult result;
  try {
    result = journal.record([&](const sim::RunOptions& options) {
      return device_.launch(function.code->module, *function.kernel, launch, options);
    });
  } catch (const std::exception& error) {
    // The call that asked for the launch may have returned long ago.
    fault_ = Error::launch_failure;
    return journal.add_error(sim::short_name(function.kernel->name) + ": " + error.what());
  }
  if (result.findings.empty() && !result.fault) return;

  if (result.fault) fault_ = error_for(*result.fault);
  const sim::Report report =
      function.code->locator.report_launch(*function.kernel, std::move(result));
  for (const sim::Diagnostic& diagnostic : report.diagnostics) journal.add_finding(diagnostic);
  if (report.faulted()) journal.add_fault(*report.run);
}

void Gpu::run_cooperatively(const Function& function, sim::Launch launch) {
  const GridSync state{.workgroups = static_cast<uint32_t>(launch.workgroup_count())};
  launch.grid_sync = with_device([&](sim::Device& device) {
    const sim::Region& region = device.memory().allocate(sizeof state, "the grid's barrier");
    std::memcpy(region.host, &state, sizeof state);
    return region.base;
  });
  run(function, launch);
  with_device([&](sim::Device& device) { device.memory().free(launch.grid_sync); });
}

}  // namespace gfxsim::hip
