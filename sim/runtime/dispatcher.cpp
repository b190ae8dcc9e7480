#include "sim/runtime/dispatcher.h"

#include <algorithm>
#include <list>
#include <optional>

#include "sim/plugin/plugin.h"
#include "sim/runtime/scheduler.h"
#include "sim/state/threads.h"

namespace gfxsim::sim {
namespace {

constexpr size_t kMostKept = 128;
constexpr size_t kMostKeptInstructions = 1 << 19;  // in all but the latest kernel

/// Only the latest few kernels keep room for a workgroup that is larger than this.
constexpr size_t kMostKeptWhole = 4;
constexpr uint64_t kLargeGroupBytes = 2 << 20;

/// A launch of fewer wave instructions is over before a second thread could help.
constexpr uint64_t kWorthThreads = 10'000;

/// What lowered code, compiled code and the room for a workgroup depend on.
auto identity_of(const Dispatch& dispatch, const RunOptions& options) {
  return std::tuple(dispatch.entry, dispatch.kernel_object, dispatch.cluster, dispatch.block,
                    dispatch.lds_bytes, dispatch.scratch_bytes, options.engine, options.checks,
                    options.max_instructions, options.keeps_registers, options.exact_loads,
                    options.plugins);
}
using Identity = decltype(identity_of({}, {}));

struct PreparedKernel {
  PreparedKernel(Dispatch first, const Memory& memory, const RunOptions& options,
                 const Plugins& plugins)
      : dispatch(std::move(first)),
        identity(identity_of(dispatch, options)),
        launch(dispatch, memory, options, plugins) {}

  Dispatch dispatch;
  Identity identity;
  LaunchState launch;
  std::deque<ResidentGroup> residents;
  std::optional<uint64_t> group_instructions;  // the mean in its last launch
};

}  // namespace

struct Dispatcher::State {
  CheckPlugins checks;
  std::list<PreparedKernel> kept;  // the latest first
  std::optional<Threads> threads;

  void forget_oldest() {
    size_t instructions = 0;
    auto end = std::next(kept.begin());
    for (size_t count = 1; end != kept.end() && count < kMostKept; ++end, ++count) {
      instructions += end->launch.program.instruction_count();
      if (instructions > kMostKeptInstructions) break;
    }
    kept.erase(end, kept.end());
    if (kept.size() <= kMostKeptWhole) return;
    std::deque<ResidentGroup>& residents = std::next(kept.begin(), kMostKeptWhole)->residents;
    const auto is_large = [](const auto& group) {
      const auto [state, shadows] = group.footprint();
      return state + shadows > kLargeGroupBytes;
    };
    if (std::ranges::any_of(residents, is_large)) residents.clear();
  }

  unsigned thread_count(const PreparedKernel& kernel, const RunOptions& options,
                        const Plugins& plugins) {
    const uint64_t groups = kernel.launch.initial.workgroup_count();
    const bool is_short =
        kernel.group_instructions && *kernel.group_instructions < kWorthThreads / groups;
    if (options.threads == 1 || groups == 1 || is_short) return 1;
    if (plugins.needs.one_thread) return 1;
    if (!threads) threads.emplace();
    return std::min<uint64_t>(threads->count_for(options.threads), groups);
  }
};

Dispatcher::Dispatcher(const Memory& memory) : memory_(memory), state_(std::make_unique<State>()) {}
Dispatcher::~Dispatcher() = default;

void Dispatcher::forget_code() { state_->kept.clear(); }

LaunchResult Dispatcher::run(const Dispatch& dispatch, const RunOptions& options) {
  const Plugins plugins(options, state_->checks);
  for (Plugin* plugin : plugins.all) plugin->begin(dispatch);
  LaunchResult result = run(dispatch, options, plugins);
  for (Plugin* plugin : plugins.all) plugin->end(dispatch, result);
  return result;
}

LaunchResult Dispatcher::run(const Dispatch& dispatch, const RunOptions& options,
                             const Plugins& plugins) {
  // It is out of the list while it runs, and goes back only after a clean end.
  std::list<PreparedKernel>& kept = state_->kept;
  std::list<PreparedKernel> running;
  const auto found =
      std::ranges::find(kept, identity_of(dispatch, options), &PreparedKernel::identity);
  if (found == kept.end() || plugins.needs.own_code) {
    running.emplace_back(dispatch, memory_, options, plugins);
  } else {
    running.splice(running.end(), kept, found);
    running.front().dispatch = dispatch;
    running.front().launch.begin_again();
  }

  PreparedKernel& kernel = running.front();
  if (dispatch.cooperative) {
    kernel.launch.gds.sync(0).reset(kernel.launch.initial.workgroup_count() - 1);
  }
  const unsigned threads = state_->thread_count(kernel, options, plugins);
  LaunchResult result = run_workgroups(
      kernel.launch, kernel.residents, options,
      [&](const auto& work) { threads == 1 ? work() : state_->threads->run(threads, work); });

  // GDS must start empty.
  if (!result.fault && !result.cancelled && kernel.launch.gds.is_fresh() &&
      !kernel.launch.program.has_transient_blocks() && !plugins.needs.own_code) {
    kernel.group_instructions = result.wave_instructions / kernel.launch.initial.workgroup_count();
    while (kernel.residents.size() > threads) kernel.residents.pop_back();
    kept.splice(kept.begin(), running);
    state_->forget_oldest();
  }
  return result;
}

}  // namespace gfxsim::sim
