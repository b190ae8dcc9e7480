#include "isa/hazards/rule.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "isa/hazards/families.h"
#include "isa/tables.h"

namespace gfxsim::isa::hazards {
namespace {

std::string_view spelling_of(const Target& target, std::string_view name) {
  const tables::Part& part = tables::part_of(target.instruction_set);
  const auto reals = tables::kReals.subspan(part.first, part.count);
  const auto real =
      std::ranges::find(reals, operation_named(name)->index, &tables::Real::operation);
  return real == reals.end() ? name : tables::kMnemonics[real->mnemonic].text();
}

std::vector<Rule> make_rules() {
  std::vector<Rule> all;
  for (const auto make :
       {gcn_rules, replay_rules, cdna1_rules, cdna2_rules, gfx10_rules, gfx11_rules, gfx12_rules}) {
    std::ranges::move(make(families()), std::back_inserter(all));
  }
  return all;
}

}  // namespace

unsigned Figure::after(unsigned passes) const {
  return by_passes.at(std::countr_zero(std::max(passes, 2U)) - 1);
}

Distance Distance::from(InstructionSet set, Figure other) const {
  Distance distance = *this;
  distance.changes.push_back({set, other});
  return distance;
}

Figure Distance::on(const Target& target) const {
  Figure found = figure;
  for (const Change& change : changes) {
    if (target.is_in({change.from})) found = change.figure;
  }
  return found;
}

std::string Evidence::text() const {
  constexpr std::array kKinds{"manual", "measurement", "erratum", "LLVM only"};
  return fmt::format("{}: {}", kKinds.at(static_cast<size_t>(kind)), source);
}

std::string Rule::sentence(std::string_view register_name) const {
  return fmt::format(fmt::runtime(text), register_name);
}

std::string Rule::fix_on(const Target& target, std::string_view vgpr) const {
  if (fix.empty()) return {};
  const std::string_view name = fix.substr(0, fix.find(' '));
  return std::string(spelling_of(target, name)) +
         fmt::format(fmt::runtime(fix.substr(name.size())), vgpr);
}

std::span<const Rule> rules() {
  // Never destroyed: a program may launch a kernel while it exits.
  static const auto& all = *new std::vector<Rule>(make_rules());
  return all;
}

}  // namespace gfxsim::isa::hazards
