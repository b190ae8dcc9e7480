#include "sim/checks/encoding/report.h"

#include <algorithm>
#include <span>

#include "sim/checks/ranking.h"

namespace gfxsim::sim::encoding {

void Report::add_formatted(const Rule& rule, Level level, fmt::string_view message,
                           fmt::format_args arguments) {
  Finding finding{.check = rule.check,
                  .rule = rule.id,
                  .message = fmt::vformat(message, arguments),
                  .fix = std::string(rule.fix)};
  finding.level = level;
  const std::span own = std::span(findings_).subspan(first_);
  const auto earlier = std::ranges::find(own, rule.id, &Finding::rule);
  if (earlier == own.end()) {
    findings_.push_back(std::move(finding));
  } else if (severity(finding) > severity(*earlier)) {
    *earlier = std::move(finding);
  }
}

}  // namespace gfxsim::sim::encoding
