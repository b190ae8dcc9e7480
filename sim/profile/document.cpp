#include "sim/profile/document.h"

#include <algorithm>

#include <fmt/format.h>
#include <strings.h>

#include "isa/timing.h"
#include "sim/loader/kernel.h"
#include "sim/loader/source_text.h"
#include "sim/support/json.h"

namespace gfxsim::sim::profile {
namespace {

constexpr std::string_view kPage =
#include "profile_page.inc"
    ;
constexpr std::string_view kPlaceOfData = "{{profile}}";

void add_counts(Json& json, const Counts& counts) {
  json["count"] = counts.executions;
  json["cycles"] = counts.total_cycles();
  Json& causes = json["causes"] = Json::object();
  for (size_t i = 0; i < kCauseNames.size(); ++i) {
    if (counts.cycles[i] != 0) causes[kCauseNames[i]] = counts.cycles[i];
  }
  const auto add_use = [&](const char* name, const Usage& use) {
    if (use.actual != 0) json[name] = {{"actual", use.actual}, {"least", use.least}};
  };
  add_use("lds_passes", counts.lds_passes);
  add_use("cache_lines", counts.cache_lines);
}

Json lane_use(const Counts& counts, unsigned wave_size) {
  if (counts.executions == 0) return nullptr;
  return static_cast<double>(counts.active_lanes) / static_cast<double>(counts.executions) /
         wave_size;
}

Json row_json(int64_t offset, const Row& row, unsigned wave_size) {
  Json json{{"offset", offset}, {"instruction", row.text}};
  if (!row.function.empty()) json["function"] = row.function;
  if (!row.file.empty()) {
    json["file"] = row.file;
    json["line"] = row.line;
  }
  add_counts(json, row.counts);
  if (row.uses_lanes && row.counts.executions != 0)
    json["lane_use"] = lane_use(row.counts, wave_size);
  if (row.counts.awaited != 0) json["awaited_cycles"] = row.counts.awaited;
  return json;
}

Json timeline_json(const Timeline& timeline) {
  Json columns = Json::array();
  for (const Timeline::Column& column : timeline.columns) {
    columns.push_back({{"offset", column.offset},
                       {"ever_active", fmt::format("{:#x}", column.ever_active)},
                       {"always_active", fmt::format("{:#x}", column.always_active)},
                       {"stalled_cycles", column.stalled}});
  }
  return {{"workgroup", timeline.workgroup},
          {"wave", timeline.wave},
          {"cycles", timeline.cycles},
          {"column_cycles", timeline.column_cycles},
          {"columns", std::move(columns)}};
}

Json occupancy_json(const Residency& residency) {
  return {{"waves", residency.waves},           {"wave_slots", residency.wave_slots},
          {"workgroups", residency.workgroups}, {"limit", residency.limit},
          {"block_size", residency.block_size}, {"vgprs", residency.vgprs},
          {"sgprs", residency.sgprs},           {"lds_bytes", residency.lds_bytes}};
}

void add_notes(Json& json, const std::vector<Note>& notes) {
  json["findings"] = json["faults"] = Json::array();
  for (const Note& note : notes) {
    const bool is_fault = note.check.empty();
    Json entry =
        is_fault ? Json{{"kind", note.rule}} : Json{{"check", note.check}, {"rule", note.rule}};
    entry.update({{"offset", note.offset}, {"message", note.message}, {"count", note.count}});
    json[is_fault ? "faults" : "findings"].push_back(std::move(entry));
  }
}

Json kernel_json(const KernelProfile& kernel) {
  Counts total;
  Counts in_lanes;
  std::map<std::string, uint64_t> mix;
  std::map<std::string, std::map<std::string, std::string>> sources;
  Json rows = Json::array();
  for (const auto& [offset, row] : kernel.rows) {
    total += row.counts;
    if (row.uses_lanes) in_lanes += row.counts;
    if (row.counts.executions != 0) mix[row.kind] += row.counts.executions;
    if (std::string text = source_text({row.file, row.line}); !text.empty())
      sources[row.file][std::to_string(row.line)] = std::move(text);
    rows.push_back(row_json(offset, row, kernel.wave_size));
  }

  const isa::Timing& timing = isa::timing_of(isa::target_named(kernel.target));
  Json json{{"kernel", kernel.name},
            {"name", short_name(kernel.name)},
            {"target", kernel.target},
            {"wave_size", kernel.wave_size},
            {"launches", kernel.launches},
            {"waves", kernel.waves},
            {"model",
             {{"clocks_per_cycle", timing.clocks_per_wait_state},
              {"memory_latency", kernel.memory_latency},
              {"lds_banks", timing.banks.count},
              {"cache_line_bytes", timing.cache_line_bytes}}}};
  add_counts(json, total);
  json["lane_use"] = lane_use(in_lanes, kernel.wave_size);
  json["mix"] = mix;
  json["occupancy"] = occupancy_json(kernel.residency);
  add_notes(json, kernel.notes);
  json["sources"] = sources;
  json["timeline"] = timeline_json(kernel.timeline);
  json["instructions"] = std::move(rows);
  return json;
}

std::string page_of(const Json& json) {
  const size_t place = kPage.find(kPlaceOfData);
  std::string page(kPage.substr(0, place));
  // Without a `<`, no text can end the element that holds it, or start a comment.
  for (const char letter : one_line_of(json)) {
    if (letter == '<') {
      page += "\\u003c";
    } else {
      page += letter;
    }
  }
  return page += kPage.substr(place + kPlaceOfData.size());
}

}  // namespace

std::string document_for(const std::filesystem::path& path, const Profile& profile) {
  std::multimap<uint64_t, Json, std::greater<>> by_cycles;
  for (const auto& [key, kernel] : profile) {
    Json json = kernel_json(kernel);
    const uint64_t cycles = json["cycles"];
    by_cycles.emplace(cycles, std::move(json));
  }
  Json json{{"version", kProfileVersion}, {"kernels", Json::array()}};
  for (auto& [cycles, kernel] : by_cycles) json["kernels"].push_back(std::move(kernel));

  const auto ends_in = [&](const char* suffix) {
    return strcasecmp(path.extension().c_str(), suffix) == 0;
  };
  return ends_in(".html") || ends_in(".htm") ? page_of(json) : document(json);
}

}  // namespace gfxsim::sim::profile
