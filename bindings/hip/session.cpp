#include "bindings/hip/session.h"

#include <fstream>

#include <sys/stat.h>

#include "bindings/hip/ledger.h"
#include "bindings/hip/session_files.h"
#include "sim/report/json_report.h"

namespace gfxsim::hip {
namespace {

using sim::Json;

constexpr std::string_view kLost = "the details are lost: there were too many, or a process died";

/// What still counts, in the order in which it happened.
std::vector<const Ledger::Entry*> standing_entries(const Ledger& ledger) {
  std::vector<const Ledger::Entry*> entries;
  for (const Ledger::Entry& entry : ledger.entries()) {
    if (entry.count > 0) entries.push_back(&entry);
  }
  // One without a text wraps around to the end.
  std::ranges::sort(entries, {}, [](const Ledger::Entry* entry) { return entry->place - 1; });
  return entries;
}

/// A finding that belongs to no instruction. It still has the fields that a baseline needs.
Json finding_on_host(std::string_view check, std::string_view rule, std::string_view message) {
  return {{"check", check},    {"rule", rule},       {"kernel", ""}, {"offset", 0},
          {"instruction", ""}, {"message", message}, {"fix", ""}};
}

Json parsed_or(std::string_view text, const Json& otherwise) {
  const Json parsed = Json::parse(text, nullptr, false);
  return parsed.is_object() ? parsed : otherwise;
}

std::string source_line(const Json& place) {
  return fmt::format("{}:{}", place.value("file", ""), place.value("line", uint64_t{0}));
}

/// "a.hip:3: in add: MESSAGE", or for an inlined function "b.h:9, from a.hip:3: in add: MESSAGE".
std::string headline(const Json& json) {
  std::string line;
  if (json.contains("file")) {
    line = source_line(json);
    if (const Json chain = json.value("expanded_from", Json::array()); !chain.empty())
      line += ", from " + source_line(chain.back());
    line += ": ";
  }
  if (const std::string kernel = json.value("kernel", ""); !kernel.empty())
    line += fmt::format("in {}: ", sim::short_name(kernel));
  return line + json.value("message", "");
}

void enter(const Ledger::Entry& entry, std::string_view text, Json& report, Outcome& outcome) {
  const auto add_finding = [&](Json finding) {
    finding["count"] = entry.count.load();
    outcome.findings.push_back(headline(finding));
    report["findings"].push_back(std::move(finding));
  };
  switch (entry.topic()) {
    case Topic::target:
      if (outcome.target.empty()) report["target"] = outcome.target = text;
      return;
    case Topic::approximate: return report["approximate"].push_back(text);
    case Topic::warning:
      outcome.warnings.emplace_back(text);
      return report["warnings"].push_back(text);
    case Topic::unimplemented:
      outcome.errors.push_back(fmt::format("{} is not implemented", text));
      return report["unimplemented"].push_back(text);
    case Topic::error: outcome.errors.emplace_back(text); return report["errors"].push_back(text);
    case Topic::bad_copy: return add_finding(finding_on_host("host", "copy-out-of-bounds", text));
    case Topic::host_access: return add_finding(finding_on_host("host", "host-access", text));
    case Topic::finding: return add_finding(parsed_or(text, finding_on_host("", "", kLost)));
    case Topic::fault:
      const Json fault = parsed_or(text, {{"message", kLost}});
      if (outcome.faults.empty()) report["fault"] = fault;
      return outcome.faults.push_back(headline(fault));
  }
}

std::string_view status_of(const Outcome& outcome) {
  if (!outcome.faults.empty()) return "fault";
  if (!outcome.errors.empty()) return "error";
  return outcome.findings.empty() ? "ok" : "findings";
}

std::filesystem::path make_directory() {
  std::string name = absolute(std::filesystem::temp_directory_path()) / "gfxsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) sim::throw_system_error("cannot make " + name);
  return name;
}

}  // namespace

// System V's memory needs no file system and no descriptor, and Linux lets a process attach a
// segment that is already marked to go with its last user.
Session::Session(const Settings& settings)
    : segment_(shmget(IPC_PRIVATE, sizeof(Ledger), S_IRUSR | S_IWUSR | SHM_NORESERVE)) {
  void* memory = segment_ < 0 ? nullptr : shmat(segment_, nullptr, 0);
  const int error = errno;
  shmctl(segment_, IPC_RMID, nullptr);
  if (errno = error; memory == nullptr || reinterpret_cast<intptr_t>(memory) == -1)
    sim::throw_system_error("cannot get System V shared memory");
  ledger_ = {static_cast<Ledger*>(memory), shmdt};
  ledger_->magic = Ledger::kMagic;
  if (settings.target) ledger_->add(Topic::target, settings.target->target->name);

  if (settings.recording.trace || settings.recording.profile) directory_ = make_directory();
  pack_settings(settings, directory_).copy(ledger_->settings, sizeof ledger_->settings - 1);
}

Session::~Session() {
  std::error_code ignored;
  if (!directory_.empty()) std::filesystem::remove_all(directory_, ignored);
}

uint64_t Session::users() const {
  shmid_ds status{};
  shmctl(segment_, IPC_STAT, &status);
  return status.shm_nattch;
}

bool Session::has_served_hip() const { return ledger_->totals.runtimes != 0; }

void Session::add_error(const std::string& message) { ledger_->add(Topic::error, message); }

Outcome Session::outcome(int exit_status) const {
  const Ledger::Totals& totals = ledger_->totals;
  Outcome outcome{.launches = totals.launches, .wave_instructions = totals.wave_instructions};
  Json report{{"version", sim::kReportVersion},
              {"status", nullptr},
              {"exit_status", exit_status},
              {"target", nullptr},
              {"launches", outcome.launches},
              {"wave_instructions", outcome.wave_instructions},
              {"nop_wait_states", totals.nop_wait_states.load()},
              {"issue_cycles", totals.issue_cycles.load()},
              {"seconds", static_cast<double>(totals.nanoseconds) / 1e9}};
  for (const char* list : {"approximate", "unimplemented", "errors", "warnings", "findings"}) {
    report[list] = Json::array();
  }
  for (const Ledger::Entry* entry : standing_entries(*ledger_)) {
    const std::string_view text = ledger_->text_of(*entry);
    enter(*entry, text.empty() ? kLost : text, report, outcome);
  }
  if (const uint64_t count = totals.unfinished_launches; count != 0) {
    report["errors"].push_back(outcome.errors.emplace_back(fmt::format(
        "a process ended before {} of its kernels had finished, so the run is incomplete", count)));
  }
  report["status"] = status_of(outcome);
  outcome.report = sim::document(report);
  return outcome;
}

void Session::collect(const sim::RecordingOptions& options, sim::OutputFiles& files) const {
  if (directory_.empty()) return;
  sim::profile::Profile profile;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(directory_)) {
    if (path.extension() == kKernelSuffix) profile[path.stem()] = read_profile(path);
  }
  options.write(profile, files);

  if (!options.trace) return;
  const sim::trace::Sink sink = files.open(*options.trace);
  sink(sim::trace::file_header());
  std::ifstream blocks(directory_ / kTraceFile, std::ios::binary);
  for (std::string chunk(1 << 20, 0); blocks.read(chunk.data(), std::ssize(chunk)).gcount() != 0;)
    sink(std::string_view(chunk).substr(0, blocks.gcount()));
}

}  // namespace gfxsim::hip
