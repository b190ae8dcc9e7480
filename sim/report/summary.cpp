#include "sim/report/summary.h"

#include <algorithm>
#include <functional>
#include <map>

#include "sim/loader/option_name.h"
#include "sim/support/text.h"

namespace gfxsim::sim {

std::vector<RuleCount> count_by_rule(std::span<const Diagnostic* const> diagnostics) {
  std::map<std::pair<std::string_view, std::string_view>, size_t> counts;
  for (const Diagnostic* it : diagnostics) ++counts[{it->finding.check, it->finding.rule}];
  std::vector<RuleCount> rows;
  rows.reserve(counts.size());
  for (const auto& [name, count] : counts) rows.push_back({name.first, name.second, count});
  std::ranges::stable_sort(rows, std::greater(), &RuleCount::count);
  return rows;
}

std::optional<Remark> summary_of_findings(const Report& report, bool in_detail) {
  const std::vector<const Diagnostic*> findings = report.with(Standing::finding);
  if (findings.size() < 2) return std::nullopt;
  std::string text = fmt::format("{} findings, by rule", findings.size());
  if (!in_detail) text += fmt::format("; {} shows each in full", option_name("detail"));
  for (const RuleCount& row : count_by_rule(findings))
    text += fmt::format("\n{:7}  {} [{}]", row.count, row.rule, row.check);
  return Remark{Severity::note, std::move(text)};
}

std::optional<Remark> summary_of_cautions(const Report& report, bool in_detail) {
  constexpr size_t kMostNamed = 3;
  const std::vector<const Diagnostic*> cautions = report.with(Standing::caution);
  if (cautions.empty()) return std::nullopt;
  const std::vector<RuleCount> rows = count_by_rule(cautions);
  std::vector<std::string> named;
  for (const RuleCount& row : std::span(rows).first(std::min(rows.size(), kMostNamed)))
    named.push_back(rows.size() > 1 ? fmt::format("{} {}", row.count, row.rule)
                                    : std::string(row.rule));
  if (rows.size() > kMostNamed) named.emplace_back("...");
  return Remark{Severity::note,
                fmt::format("{} ({}); {}{} makes cautions findings",
                            counted(cautions.size(), "caution"), fmt::join(named, ", "),
                            in_detail ? "" : option_name("detail") + " shows each, and ",
                            option_name("strict"))};
}

std::string describe_left_out(const Report& report) {
  std::string text;
  if (const size_t count = report.count(Standing::hidden))
    text += fmt::format("; the baseline hides {}", count);
  if (const size_t count = report.count(Standing::ignored))
    text += fmt::format("; {} ignored", count);
  if (const size_t count = report.count(Standing::accepted))
    text += fmt::format("; {} accepted by comments", count);
  return text;
}

}  // namespace gfxsim::sim
