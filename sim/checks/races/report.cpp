#include "sim/checks/races/report.h"

#include <string>
#include <utility>

#include <fmt/format.h>

#include "sim/checks/races/check.h"
#include "sim/plugin/tally.h"

namespace gfxsim::sim::races {
namespace {

constexpr std::string_view kReadAfterWrite = "read-after-write";
constexpr std::string_view kWriteAfterRead = "write-after-read";
constexpr std::string_view kWriteAfterWrite = "write-after-write";
constexpr std::string_view kUnfinishedWrite = "unfinished-write";

/// One of the two accesses.
struct Party {
  Place place;
  uint64_t ordinal;
  Kind kind;
};

std::string describe_byte(const Wave& wave, Space space, uint64_t address) {
  if (space != Space::global)
    return fmt::format("byte {} of {}", address, space == Space::lds ? "LDS" : "GDS");
  const Region* region = wave.group->regions.memory().find(address);
  if (region == nullptr) return fmt::format("address {:#x}", address);
  return fmt::format("byte {} of {}", address - region->base, region->name);
}

std::string_view verb_for(Kind kind) {
  if (is_load(kind)) return "read";
  return is_store(kind) ? "written" : "updated atomically";
}

std::string_view rule_for(const Party& first, const Party& second) {
  if (is_load(first.kind)) return kWriteAfterRead;
  return is_load(second.kind) ? kReadAfterWrite : kWriteAfterWrite;
}

std::string_view who_is(const Party& other, const Party& self) {
  return other.ordinal == self.ordinal ? "another wave" : "another workgroup";
}

void explain_race(Finding& finding, std::string_view byte, const Party& first,
                  const Party& second) {
  const bool both_store = is_store(first.kind) && is_store(second.kind);
  finding.message = fmt::format("{} is {} here and {} by {}{}, and nothing orders the two", byte,
                                verb_for(second.kind), verb_for(first.kind), who_is(first, second),
                                both_store ? " with a different value" : "");
  finding.fix =
      first.ordinal == second.ordinal
          ? "put a barrier between the two accesses, or make both atomic"
          : "order the workgroups with fences and an atomic, or make both accesses atomic";
}

void explain_lateness(Finding& finding, std::string_view byte, const Party& first,
                      const Party& second, isa::Counter counter) {
  finding.message = fmt::format(
      "{} is {} while a write may still be under way: {} signalled without waiting for {}", byte,
      verb_for(second.kind), who_is(first, second), isa::name_of(counter));
  finding.fix = fmt::format(
      "wait for {} between the write and the barrier or flag after it, as a release fence does",
      isa::name_of(counter));
}

}  // namespace

std::vector<RuleRecord> list_rules() {
  const std::string unordered = "the manuals give the accesses of different waves no order";
  return {{kReadAfterWrite, Level::finding, unordered},
          {kWriteAfterRead, Level::finding, unordered},
          {kWriteAfterWrite, Level::finding, unordered},
          {kUnfinishedWrite, Level::finding, "the memory model in LLVM's AMDGPUUsage"}};
}

void report(const Wave& wave, const Accessor& accessor, const AccessEvent& event,
            const Conflict& conflict, History& history, const Channels& channels) {
  const Record& earlier = conflict.earlier;
  Party first{{earlier.offset, history.workgroup_ids[earlier.group], earlier.wave},
              earlier.group,
              earlier.kind};
  Party second{{accessor.offset, wave.group->id, wave.index}, wave.group->ordinal, accessor.kind};
  if (event.access->data_form() != ir::DataForm::scalars)
    second.place.lane = lane_at(event, conflict.address);
  // Which of two workgroups comes first is up to the threads, and must not show.
  if (!conflict.is_ordered && first.ordinal > second.ordinal) std::swap(first, second);

  const std::string_view rule = conflict.is_ordered ? kUnfinishedWrite : rule_for(first, second);
  wave.group->tally->count_at(second.place, second.ordinal, rule, [&] {
    Finding finding{.check = kName,
                    .rule = rule,
                    .producer = Producer{.place = first.place, .is_in_other_wave = true}};
    const std::string byte = describe_byte(wave, event.space, conflict.address);
    if (conflict.is_ordered) {
      explain_lateness(finding, byte, first, second, channels.counter_of(earlier.channel));
    } else {
      explain_race(finding, byte, first, second);
    }
    return finding;
  });
}

}  // namespace gfxsim::sim::races
