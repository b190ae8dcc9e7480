#include "bindings/c/reporting.h"

#include <mutex>

#include "sim/checks/rule_list.h"
#include "sim/loader/input_file.h"
#include "sim/loader/text_file.h"

namespace gfxsim::capi {
namespace {

/// A test suite names one baseline in each of thousands of launches, so it is parsed again only if
/// its text has changed.
std::shared_ptr<const sim::Baseline> read_baseline(const std::string& path) {
  struct Latest {
    std::mutex mutex;
    std::shared_ptr<const sim::Baseline> baseline;
  };
  static Latest& latest = *new Latest;  // never destroyed, so that exit handlers can still call

  std::string text = sim::read_text(sim::InputFile(path).map().bytes);
  const std::scoped_lock lock(latest.mutex);
  auto& baseline = latest.baseline;
  if (baseline == nullptr || baseline->path() != path || baseline->text() != text)
    baseline = std::make_shared<sim::Baseline>(path, std::move(text));
  return baseline;
}

}  // namespace

std::vector<std::string_view> Reporting::and_options(std::vector<std::string_view> own) {
  own.insert(own.end(), {"strict", "ignore", "baseline", "detail", "sarif"});
  return own;
}

Reporting::Reporting(const Options& options, const std::string& input)
    : policy_{.is_strict = options.flag("strict"), .shows_detail = options.flag("detail")},
      files_{.sarif = options.text("sarif")} {
  if (const auto list = options.text("ignore")) policy_.ignored = sim::parse_ignored(*list);
  if (const auto path = options.text("baseline"))
    policy_.baseline = sim::naming_file(*path, [&] { return read_baseline(*path); });
  sim::OutputFiles files;
  files.protect(input);
  files_.plan(files, policy_);
}

void Reporting::conclude(sim::Report& report) const {
  policy_.apply_to(report);
  if (!files_.sarif) return;
  sim::OutputFiles files;
  files_.plan(files, policy_);
  files_.write(report, files);
  files.commit();
}

}  // namespace gfxsim::capi
