#include "isa/operation.h"

#include <algorithm>

#include "isa/tables.h"

namespace gfxsim::isa {

std::span<const Operation> operations() { return tables::kOperations; }

const Operation* operation_named(std::string_view name) {
  const auto found = std::ranges::lower_bound(operations(), name, {}, &Operation::name);
  return found != operations().end() && found->name == name ? &*found : nullptr;
}

std::string_view name_of(Implicit state, unsigned wave_size) {
  switch (state) {
    case Implicit::exec: return wave_size == 32 ? "exec_lo" : "exec";
    case Implicit::vcc: return wave_size == 32 ? "vcc_lo" : "vcc";
    case Implicit::scc: return "scc";
    case Implicit::m0: return "m0";
    case Implicit::mode: return "mode";
    case Implicit::flat_scratch: return "flat_scr";
  }
  return {};
}

std::vector<std::string_view> names_of(ImplicitSet states, unsigned wave_size) {
  using enum Implicit;
  std::vector<std::string_view> names;
  for (const Implicit state : {vcc, exec, scc, m0, mode, flat_scratch}) {
    if (states.contains(state)) names.push_back(name_of(state, wave_size));
  }
  return names;
}

}  // namespace gfxsim::isa
