#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/remarks.h"

/// The lines that close a report's text.
namespace gfxsim::sim {

struct RuleCount {
  std::string_view check;
  std::string_view rule;
  size_t count = 0;
};

/// The commonest rule comes first.
std::vector<RuleCount> count_by_rule(std::span<const Diagnostic* const> diagnostics);

/// Returns a table of the findings by rule, if there are several findings.
std::optional<Remark> summary_of_findings(const Report& report, bool in_detail);

/// Returns one line, if there is any caution.
std::optional<Remark> summary_of_cautions(const Report& report, bool in_detail);

/// Returns text such as "; the baseline hides 3; 2 ignored", to end a sentence with, or nothing.
std::string describe_left_out(const Report& report);

}  // namespace gfxsim::sim
