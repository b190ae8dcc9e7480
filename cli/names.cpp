#include "cli/names.h"

#include <algorithm>
#include <array>

#include "cli/text.h"
#include "isa/error.h"

namespace gfxsim::cli {
namespace {

constexpr std::array<std::string_view, 7> kCheckNames{
    "constant-bus", "operands", "wait-states", "waitcnt", "races", "uninit", "implicit"};
constexpr sim::CheckSet kImplementedChecks{sim::Check::constant_bus, sim::Check::operands};

}  // namespace

std::string_view name_of(sim::Check check) { return kCheckNames.at(static_cast<size_t>(check)); }

std::string_view name_of(sim::FaultKind kind) {
  switch (kind) {
    using enum sim::FaultKind;
    case address: return "address";
    case illegal_instruction: return "illegal-instruction";
    case unsupported_instruction: return "unsupported-instruction";
    case trap: return "trap";
    case deadlock: return "deadlock";
    case instruction_limit: break;
  }
  return "instruction-limit";
}

sim::CheckSet parse_checks(std::string_view text) {
  sim::CheckSet checks;
  if (text == "none") return checks;
  const auto names =
      text == "all" ? std::vector(kCheckNames.begin(), kCheckNames.end()) : split(text, ',');
  for (const std::string_view name : names) {
    const auto* found = std::ranges::find(kCheckNames, name);
    if (found == kCheckNames.end()) {
      throw InputError("no check is named '{}'; give all, none, or some of {}", name,
                       fmt::join(kCheckNames, ","));
    }
    const auto check = static_cast<sim::Check>(found - kCheckNames.begin());
    if (!kImplementedChecks.contains(check)) {
      throw InputError("the check {} is not implemented yet", name);
    }
    checks.insert(check);
  }
  return checks;
}

sim::Engine parse_engine(std::string_view text) {
  if (text == "auto") return sim::Engine::automatic;
  if (text == "interp") return sim::Engine::interpreter;
  if (text == "jit") throw InputError("the JIT is not implemented yet");
  throw InputError("no engine is named '{}'; there are auto, interp and jit", text);
}

}  // namespace gfxsim::cli
