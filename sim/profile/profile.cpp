#include "sim/profile/profile.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

namespace gfxsim::sim::profile {

uint64_t Counts::total_cycles() const { return std::reduce(cycles.begin(), cycles.end()); }

Counts& Counts::operator+=(const Counts& more) {
  executions += more.executions;
  active_lanes += more.active_lanes;
  awaited += more.awaited;
  std::ranges::transform(cycles, more.cycles, cycles.begin(), std::plus());
  lds_passes += more.lds_passes;
  cache_lines += more.cache_lines;
  return *this;
}

void Timeline::Column::add(const Column& later) {
  ever_active |= later.ever_active;
  always_active &= later.always_active;
  stalled += later.stalled;
}

void Timeline::extend(uint64_t more_cycles, int64_t offset, uint64_t exec, bool stalled) {
  for (const uint64_t end = cycles + more_cycles; cycles < end;) {
    if (cycles == kMaxColumns * column_cycles) {
      for (size_t i = 0; i < kMaxColumns / 2; ++i) {
        columns[i] = columns[2 * i];
        columns[i].add(columns[2 * i + 1]);
      }
      columns.resize(kMaxColumns / 2);
      column_cycles *= 2;
    }
    if (cycles % column_cycles == 0) columns.push_back({offset});
    const uint64_t part = std::min(end - cycles, column_cycles - cycles % column_cycles);
    columns.back().add({offset, exec, exec, stalled ? part : 0});
    cycles += part;
  }
}

void KernelProfile::add(KernelProfile later) {
  if (launches == 0) {
    *this = std::move(later);
    return;
  }
  launches += later.launches;
  waves += later.waves;
  if (timeline.columns.empty()) timeline = std::move(later.timeline);
  rows.merge(later.rows);  // Rows that both have stay in `later`.
  for (auto& [offset, row] : later.rows) {
    Row& known = rows.at(offset);
    if (known.counts.executions == 0) {
      known = std::move(row);  // Only an instruction that has run has a kind.
    } else {
      known.counts += row.counts;
    }
  }
  for (Note& note : later.notes) {
    const auto known = std::ranges::find_if(notes, [&](const Note& other) {
      return other.offset == note.offset && other.rule == note.rule;
    });
    if (known == notes.end()) {
      notes.push_back(std::move(note));
    } else {
      known->count += note.count;
    }
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Usage, actual, least)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, executions, active_lanes, awaited, cycles, lds_passes,
                                   cache_lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Row, text, kind, uses_lanes, function, file, line, counts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, offset, check, rule, message, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline::Column, offset, ever_active, always_active, stalled)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timeline, workgroup, wave, cycles, column_cycles, columns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Residency, block_size, vgprs, sgprs, lds_bytes, workgroups,
                                   waves, wave_slots, limit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelProfile, key, name, target, wave_size, memory_latency,
                                   launches, waves, residency, timeline, rows, notes)

std::string pack(const KernelProfile& kernel) {
  std::string bytes;
  nlohmann::json::to_cbor(kernel, bytes);
  return bytes;
}

KernelProfile unpack(std::string_view bytes) { return nlohmann::json::from_cbor(bytes); }

}  // namespace gfxsim::sim::profile
