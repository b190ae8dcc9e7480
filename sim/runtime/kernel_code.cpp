#include "sim/runtime/kernel_code.h"

#include <algorithm>

#include "isa/error.h"
#include "sim/runtime/exact_loads.h"
#include "sim/runtime/initial_state.h"

namespace gfxsim::sim {
namespace {

LoweringContext context_for(const Dispatch& dispatch, const Memory& memory,
                            const RunOptions& options) {
  if (options.engine == Engine::jit && host_backend() != Backend::avx2) {
    throw InputError("the JIT needs a host with AVX2");
  }
  const Backend backend = options.engine == Engine::portable ? Backend::portable : host_backend();
  return {*dispatch.target, dispatch.descriptor, dispatch.entry, memory, backend};
}

bool compiles(Engine engine, const Plugin::Needs& needs) {
  if (needs.interpreter) return false;
  if (engine != Engine::automatic) return engine == Engine::jit;
  return host_backend() == Backend::avx2 && !needs.probes_all;
}

}  // namespace

KernelCode::KernelCode(const Dispatch& dispatch, const Memory& memory, const RunOptions& options,
                       const Plugins& plugins)
    : program(context_for(dispatch, memory, options), observers) {
  // A load that faults is still recorded, and no check hears of it.
  const auto is_early = [](const Plugin* plugin) {
    return plugin->needs().order < Plugin::Order::check;
  };
  const auto rest = std::ranges::find_if_not(plugins.all, is_early);
  const auto add = [&](Plugin* plugin) { plugin->add_observers(program.context(), observers); };
  std::for_each(plugins.all.begin(), rest, add);
  if (options.exact_loads) observers.add(std::make_unique<ExactLoads>());
  std::for_each(rest, plugins.all.end(), add);

  first_block = program.reach(first_address(dispatch), {dispatch.descriptor.initial_mode}).get();
  if (first_block == nullptr) throw InputError("there is no code at the kernel's entry");
  if (compiles(options.engine, plugins.needs)) {
    jit.emplace(program, program.context().layout,
                jit::Options{.waits_for_heat = options.engine != Engine::jit,
                             .keeps_registers = options.keeps_registers,
                             .workgroups = 0,
                             .lds_bytes = dispatch.lds_bytes,
                             .entry = first_block});
  }
}

}  // namespace gfxsim::sim
