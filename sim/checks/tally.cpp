#include "sim/checks/tally.h"

#include <bit>

#include "sim/state/workgroup.h"

namespace gfxsim::sim {

void Tally::count(const Finding& finding, uint64_t address, const Wave& wave) {
  const std::pair when{wave.group->ordinal, wave.index};
  const auto [place, is_new] = entries_.try_emplace({address, finding.rule});
  Entry& entry = place->second;
  if (is_new) entry.finding = finding;
  if (is_new || when < entry.first) {
    entry.first = when;
    entry.finding.place = {static_cast<int64_t>(address - entry_), wave.group->id, wave.index};
    if (wave.exec() != 0) entry.finding.place.lane = std::countr_zero(wave.exec());
  }
  ++entry.finding.count;
}

void Tally::add(const Tally& other) {
  issued += other.issued;
  for (const isa::Operation* operation : other.approximate_) note_approximate(*operation);
  for (const auto& [key, theirs] : other.entries_) {
    const auto [place, is_new] = entries_.try_emplace(key, theirs);
    if (is_new) continue;
    Entry& ours = place->second;
    const uint64_t total = ours.finding.count + theirs.finding.count;
    if (theirs.first < ours.first) ours = theirs;
    ours.finding.count = total;
  }
}

std::vector<Finding> Tally::findings() const {
  std::vector<Finding> all;
  all.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) all.push_back(entry.finding);
  return all;
}

std::vector<std::string> Tally::approximate() const {
  std::vector<std::string> names;
  names.reserve(approximate_.size());
  for (const isa::Operation* operation : approximate_) names.emplace_back(operation->name);
  std::ranges::sort(names);
  return names;
}

}  // namespace gfxsim::sim
