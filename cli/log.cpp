#include "cli/log.h"

#include <cstdio>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "cli/text.h"
#include "sim/report/groups.h"
#include "sim/report/summary.h"

namespace gfxsim::cli {

void start_log(bool verbose) {
  const auto colour =
      sim::shows_colour(STDERR_FILENO) ? spdlog::color_mode::always : spdlog::color_mode::never;
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "gfxsim", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(colour)));
  spdlog::set_pattern("%n: %^%l:%$ %v");
  spdlog::set_level(verbose ? spdlog::level::info : spdlog::level::warn);
}

void log(const sim::Remark& remark, Stream stream) {
  if (remark.severity == Severity::info && !spdlog::should_log(spdlog::level::info)) return;
  if (stream == Stream::results)
    return print_result(to_text(remark, sim::shows_colour(STDOUT_FILENO)));
  std::fputs(to_text(remark, sim::shows_colour(STDERR_FILENO)).c_str(), stderr);
}

void show_diagnostics(const sim::Report& report, const sim::Policy& policy, Stream findings_to) {
  for (const sim::FindingGroup& group : group_findings(report, policy.shows_detail)) {
    for (const sim::Remark& remark : group.remarks) log(remark, findings_to);
  }
  for (const sim::Remark& remark : remarks_on(report.omissions, policy.shows_detail)) log(remark);
  show_summaries(report, policy, findings_to);
  for (const sim::LocatedFault& fault : report.faults) log(remark_on(fault));
}

void show_summaries(const sim::Report& report, const sim::Policy& policy, Stream findings_to) {
  if (const auto table = summary_of_findings(report, policy.shows_detail)) log(*table, findings_to);
  if (const auto line = summary_of_cautions(report, policy.shows_detail)) log(*line);
}

bool log_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace gfxsim::cli
