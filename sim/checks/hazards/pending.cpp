#include "sim/checks/hazards/pending.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace gfxsim::sim::hazards {

void Hazard::elapse(unsigned count) {
  present += count;
  busy -= std::min<unsigned>(busy, count);
}

void Hazard::join(const Hazard& other) {
  Hazard worse = other.shortfall() > shortfall() ? other : *this;
  worse.also_present = std::min(also_present, other.also_present);
  worse.assumed = worse.shortfall() - std::max(assumed_shortfall(), other.assumed_shortfall());
  worse.stalled = worse.shortfall() - std::max(stalled_shortfall(), other.stalled_shortfall());
  worse.busy = std::min(busy, other.busy);
  *this = worse;
}

bool Pending::add(const Hazard& hazard) {
  const auto place = std::ranges::lower_bound(hazards_, hazard.key, {}, &Hazard::key);
  if (place == hazards_.end() || place->key != hazard.key) {
    hazards_.insert(place, hazard);
    rules_ |= only(hazard.key.rule);
    return true;
  }
  const Hazard before = *place;
  place->join(hazard);
  return *place != before;
}

void Pending::sort() {
  for (const Hazard& hazard : std::exchange(hazards_, {})) add(hazard);
}

bool Pending::join(const Pending& other, int64_t /*offset*/) {
  bool changed = other.at_entry && !std::exchange(at_entry, true);
  changed |= exposed.join(other.exposed);
  for (const Hazard& hazard : other.hazards_) changed |= add(hazard);
  return changed;
}

size_t Pending::hash() const {
  static_assert(std::has_unique_object_representations_v<Hazard>);
  const std::string_view bytes(reinterpret_cast<const char*>(hazards_.data()),
                               hazards_.size() * sizeof(Hazard));
  return std::hash<std::string_view>{}(bytes) + exposed.hash();
}

}  // namespace gfxsim::sim::hazards
