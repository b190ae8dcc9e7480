#include "sim/checks/hazards/report.h"

#include <algorithm>

#include <fmt/format.h>

#include "isa/advice.h"
#include "sim/checks/hazards/check.h"

namespace gfxsim::sim::hazards {
namespace {

/// What the producer and the consumer have in common, or all of the consumer's operand.
std::string shared_registers(const Violation& violation) {
  RegisterUse shared = violation.registers;
  const Tuple& tuple = violation.hazard.key.tuple;
  if (tuple.shared_bits(shared) != 0) {
    const unsigned end = std::min<unsigned>(shared.end(), tuple.first + tuple.count);
    shared.first = std::max(shared.first, tuple.first);
    shared.count = end - shared.first;
  }
  return name_of(shared);
}

std::string padding(const isa::hazards::Measure& measure, unsigned count,
                    const isa::Target& target) {
  std::vector<std::string> lines;
  if (measure.counted) lines.assign(count, std::string(measure.filler));
  const unsigned longest = target.nop_wait_states(~0U);
  for (unsigned left = measure.counted ? 0 : count; left != 0; left -= std::min(left, longest)) {
    lines.push_back(fmt::format("{} {}", isa::advice::kNop, std::min(left, longest) - 1));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string fix_of(const Hazard& hazard, const Rule& rule, const Site& consumer) {
  const isa::Target& target = consumer.instruction.target();
  if (rule.needs && rule.fix.empty()) {
    return padding(*rule.needs->measure, hazard.shortfall(), target);
  }
  const auto reads = consumer.footprint.reads();
  const auto vgpr = std::ranges::find_if(reads, &RegisterUse::is_vgpr);
  return vgpr == reads.end() ? rule.fix_on(target)
                             : rule.fix_on(target, name_of(RegisterUse{.first = vgpr->first}));
}

}  // namespace

Finding describe(const Violation& violation, const Rule& rule, const Site& consumer) {
  const Hazard& hazard = violation.hazard;
  Finding finding{.check = kName,
                  .rule = rule.id,
                  .message = rule.sentence(shared_registers(violation)),
                  .fix = fix_of(hazard, rule, consumer),
                  .waits = Waits{.needed = hazard.needed, .present = hazard.present}};
  if (rule.needs && rule.needs->measure->counted) {
    finding.message += fmt::format(" (counting {}s)", rule.needs->measure->unit);
  }
  if (!violation.excuse.empty()) {
    finding.level = Level::caution;
    finding.message += fmt::format(", although {}", violation.excuse);
  }
  if (hazard.producer != Hazard::kEntry) {
    finding.producer = Producer{.place = {.offset = hazard.producer}};
  }
  return finding;
}

}  // namespace gfxsim::sim::hazards
