#pragma once

#include "sim/checks/check.h"
#include "sim/plugin/tally.h"

namespace gfxsim::sim {

/// Appends the rules that an instruction breaks by itself. They have no place, text or count yet.
using InstructionRules = void(const decoder::Instruction& instruction,
                              const KernelDescriptor& kernel, std::vector<Finding>& findings);

/// An instruction that breaks no rule costs nothing when it runs.
template <InstructionRules* kRules>
class InstructionObserver : public Observer {
 public:
  explicit InstructionObserver(const LoweringContext& /*context*/) {}

  void subscribe(Probes& probes) override {
    std::vector<Finding> findings;
    kRules(probes.instruction(), probes.context().kernel, findings);
    locate(findings, probes.offset());
    for (const Finding& finding : findings)
      probes.before([finding](Wave& wave) { wave.group->tally->count(finding, wave); });
  }
};

/// A check that needs only each instruction itself, with or without a launch.
template <InstructionRules* kRules>
constexpr Check instruction_check(std::string_view name, std::string_view summary,
                                  bool is_default) {
  const auto examine = [](const StaticCode& code, std::vector<Finding>& findings) {
    for (const FlowGraph::Block* block : code.distinct_blocks) {
      for (const Site& site : block->sites) {
        const size_t before = findings.size();
        kRules(site.instruction, code.kernel, findings);
        locate(std::span(findings).subspan(before), site.offset);
      }
    }
  };
  return {name, summary, is_default, examine,
          new_stateless_plugin<Plugin::Needs{}, InstructionObserver<kRules>>};
}

}  // namespace gfxsim::sim
