#include "cli/rules_command.h"

#include <algorithm>

#include "cli/text.h"
#include "sim/checks/rule_list.h"
#include "sim/report/diagnostic.h"
#include "sim/support/json.h"

namespace gfxsim::cli {
namespace {

constexpr int kRulesVersion = 1;

std::string rules_as_json(const std::vector<sim::ListedRule>& rules) {
  sim::Json json{{"version", kRulesVersion}};
  for (const sim::ListedRule& rule : rules) {
    json["rules"].push_back({{"check", rule.check},
                             {"rule", rule.id},
                             {"level", sim::name_of(rule.level)},
                             {"evidence", rule.evidence}});
  }
  return sim::document(json);
}

std::string rules_as_table(const std::vector<sim::ListedRule>& rules) {
  const auto name_of = [](const sim::ListedRule& rule) {
    return fmt::format("{}/{}", rule.check, rule.id);
  };
  size_t width = 0;
  for (const sim::ListedRule& rule : rules) width = std::max(width, name_of(rule).size());
  std::string table;
  for (const sim::ListedRule& rule : rules) {
    table += fmt::format("{:{}}  {}  {}\n", name_of(rule), width, sim::name_of(rule.level),
                         rule.evidence);
  }
  return table;
}

}  // namespace

ExitStatus execute(const RulesRequest& request) {
  const auto rules = request.name.empty() ? sim::all_rules() : sim::rules_named(request.name);
  print_result(request.json ? rules_as_json(rules) : rules_as_table(rules));
  return ExitStatus::ok;
}

}  // namespace gfxsim::cli
