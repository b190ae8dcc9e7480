#include "sim/analysis/look_ahead.h"

#include <algorithm>
#include <set>
#include <vector>

#include "sim/analysis/control_flow.h"
#include "sim/semantics/body.h"

namespace gfxsim::sim {
namespace {

/// A place that the search has reached.
struct Lead {
  int64_t offset;
  uint8_t vgpr_msb;
  uint32_t words;       // a bit for each register that still holds the value
  bool has_same_lanes;  // EXEC is unchanged, so a later write replaces the value in every lane

  friend auto operator<=>(const Lead&, const Lead&) = default;
};

/// A bit for each of `registers` that is among `use`.
uint32_t words_among(const RegisterUse& registers, const RegisterUse& use) {
  uint32_t words = 0;
  for (unsigned i = 0; i < registers.count; ++i) {
    if (use.holds(registers.first + i)) words |= 1U << i;
  }
  return words;
}

/// Whether its results owe nothing to what their registers held before.
bool replaces_results(const decoder::Instruction& instruction) {
  const isa::Operation& operation = instruction.operation();
  if (operation.memory.kind == isa::AccessKind::load) return true;
  const Body* body = find_body(Backend::portable, operation.name);
  return body != nullptr && instruction.descriptor().modifier == isa::FormatModifier::none &&
         std::ranges::count(body->inputs, Port::Origin::old_result, &Port::origin) == 0;
}

/// A call, a return and a computed jump lead to code that may read anything. So may a relative
/// move, and whatever follows the instructions that turn on VGPR indexing through M0.
bool may_read_anything(const Site& site) {
  const decoder::Instruction& instruction = site.instruction;
  const isa::Operation& operation = instruction.operation();
  if (is_call(operation) || operation.flow == isa::ControlFlow::join ||
      computed_destination(instruction)) {
    return true;
  }
  const bool is_alu = operation.unit == isa::Unit::salu || operation.unit == isa::Unit::valu;
  return operation.implicit_uses.contains(isa::Implicit::m0) &&
         (is_alu || operation.implicit_defs.contains(isa::Implicit::mode));
}

}  // namespace

bool LookAhead::may_be_read(const Site& writer, const RegisterUse& physical) const {
  const std::scoped_lock lock(mutex_);
  const auto [answer, is_new] =
      answers_.try_emplace({writer.offset, physical.first, physical.count});
  if (is_new) answer->second = search_for_read(writer, physical);
  return answer->second;
}

bool LookAhead::search_for_read(const Site& writer, const RegisterUse& physical) const {
  std::set<Lead> seen;
  std::vector<Lead> leads;
  const auto go_past = [&](const Site& site, Lead lead) {
    lead.vgpr_msb = site.instruction.vgpr_msb_after();
    lead.has_same_lanes &= !physical.is_vector() || !site.footprint.writes({slot::kExec, 2});
    const auto next =
        ends_path(site.instruction) ? std::nullopt : std::optional(site.next_offset());
    for (const std::optional<int64_t> way : {branch_target(site.instruction, site.offset), next}) {
      lead.offset = way.value_or(0);
      if (way && lead.words != 0 && seen.insert(lead).second) leads.push_back(lead);
    }
  };

  if (may_read_anything(writer)) return true;
  go_past(writer, {.words = words_among(physical, physical), .has_same_lanes = true});
  while (!leads.empty()) {
    Lead lead = leads.back();
    leads.pop_back();
    std::optional<decoder::Instruction> instruction = code_(lead.offset);
    if (!instruction || seen.size() > kReach) return true;
    instruction->set_vgpr_msb(lead.vgpr_msb);
    const Site site(lead.offset, *instruction);
    const auto held = [&](const RegisterUse& use) {
      return lead.words & words_among(physical, file_.physical(use));
    };
    if (may_read_anything(site) || std::ranges::any_of(site.footprint.reads(), held)) return true;
    for (const RegisterUse& use : site.footprint.writes()) {
      if (held(use) != 0 && lead.has_same_lanes && use.part == isa::RegisterPart::whole &&
          replaces_results(*instruction)) {
        lead.words &= ~held(use);
      }
    }
    go_past(site, lead);
  }
  return false;
}

bool LookAhead::is_repeated_by(int64_t first, const Site& second) const {
  constexpr int64_t kFurthest = 1024;  // bytes
  if (first >= second.offset || second.offset - first > kFurthest) return false;
  int64_t offset = first;
  while (offset < second.offset) {
    const std::optional<decoder::Instruction> instruction = code_(offset);
    if (!instruction || instruction->operation().flow != isa::ControlFlow::next) return false;
    if (offset == first && !std::ranges::equal(instruction->words(), second.instruction.words()))
      return false;
    const Site site(offset, *instruction);
    const auto is_source = [&](const RegisterUse& use) { return second.footprint.reads(use); };
    if (std::ranges::any_of(site.footprint.writes(), is_source) || may_read_anything(site))
      return false;
    offset = site.next_offset();
  }
  return offset == second.offset;
}

}  // namespace gfxsim::sim
