#include "sim/runtime/listeners.h"

#include <algorithm>

namespace gfxsim::sim {

void Listeners::add(Plugin& plugin, const Memory& memory) {
  if (std::ranges::find(all_, &plugin) != all_.end()) return;
  all_.push_back(&plugin);
  memory.for_each_region([&](const Region& region) { plugin.allocated(region); });
}

void Listeners::enable(CheckSet checks, const Memory& memory) {
  if ((enabled_ | checks) == enabled_) return;
  enabled_ = enabled_ | checks;
  std::vector<Plugin*> plugins;
  checks_.add_to(plugins, checks);
  for (Plugin* plugin : plugins) add(*plugin, memory);
}

Plugins Listeners::plugins_for(const RunOptions& options, const Memory& memory) {
  enable(options.checks, memory);
  return {options, checks_};
}

}  // namespace gfxsim::sim
