#include "sim/plugin/tally.h"

#include <bit>

#include "sim/state/workgroup.h"

namespace gfxsim::sim {

Finding* Tally::count_case(const Key& key, const Wave& wave) {
  return count_case(key, {wave.group->ordinal, wave.index});
}

Finding* Tally::count_case(const Key& key, Rank when) {
  Entry& entry = entries_[key];
  entry.finding.level = std::get<Level>(key);
  if (++entry.finding.count > 1 && entry.first <= when) return nullptr;
  entry.first = when;
  return &entry.finding;
}

void Tally::record(Finding& kept, Finding described, int64_t offset, const Wave& wave) {
  std::optional<unsigned> lane = described.place.lane;
  if (!lane && wave.exec() != 0) lane = std::countr_zero(wave.exec());
  record(kept, std::move(described), {offset, wave.group->id, wave.index, lane});
}

void Tally::record(Finding& kept, Finding described, const Place& place) {
  described.place = place;
  described.level = kept.level;
  described.count = kept.count;
  kept = std::move(described);
}

void Tally::add(const Tally& other) {
  issued += other.issued;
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

}  // namespace gfxsim::sim
