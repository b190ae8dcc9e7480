#include "sim/report/baseline.h"

#include <array>
#include <functional>
#include <unordered_map>

#include "sim/loader/input_file.h"
#include "sim/loader/option_name.h"
#include "sim/loader/text_file.h"
#include "sim/report/json_report.h"
#include "sim/support/json.h"

namespace gfxsim::sim {
namespace {

Identity read_finding(const ParsedJson& json) {
  return {.check = json.at("check"),
          .rule = json.at("rule"),
          .input = json.value("input", ""),
          .target = json.value("target", ""),
          .kernel = json.at("kernel"),
          .callee = json.value("function", ""),
          .offset = json.at("offset"),
          .instruction = json.value("instruction", ""),
          .producer = json.value("producer_instruction", ""),
          .context = json.value("context", ""),
          .file = json.value("file", ""),
          .line = json.value("line", uint64_t{0})};
}

std::vector<Identity> read_findings(Bytes bytes) {
  const std::string advice = "a baseline is a file from " + option_name("report");
  std::vector<Identity> findings;
  try {
    const ParsedJson report = parse_json(read_text(bytes));
    if (report.contains("runs")) throw InputError("this is SARIF, not a report; {}", advice);
    if (!report.contains("version") || !report.contains("findings") ||
        !report["findings"].is_array()) {
      throw InputError("not a report: it lacks a version or a list of findings; {}", advice);
    }
    if (report["version"] != kReportVersion) {
      throw InputError("not a report of version {}, which this gfxsim reads", kReportVersion);
    }
    for (const ParsedJson& finding : report["findings"]) findings.push_back(read_finding(finding));
  } catch (const ParsedJson::parse_error& error) {
    throw InputError("not a report: it is not JSON at byte {}; {}", error.byte, advice);
  } catch (const ParsedJson::exception& error) {
    const std::string_view what = error.what();
    throw InputError("not a report: in finding {}, {}", findings.size() + 1,
                     what.substr(what.find(' ') + 1));
  }
  return findings;
}

/// Two findings are the same if their keys are equal and not empty.
using Key = std::string (*)(const Identity&);

/// The keys go from the strictest to the loosest, so that among similar findings it is the new one
/// that stays unpaired.
constexpr std::array<Key, 5> kKeys{
    [](const Identity& it) { return fmt::format("{}\n{}\n{}", it.shape(), it.context, it.offset); },
    [](const Identity& it) { return fmt::format("{}\n{}", it.shape(), it.context); },
    [](const Identity& it) {
      return fmt::format("{}\n{}\n{}", it.scope(), it.instruction, it.producer);
    },
    [](const Identity& it) { return it.shape(); },
    [](const Identity& it) { return it.statement(); }};

/// This key serves a finding that was cut down to the fields that every report has.
std::string bare_key(const Identity& it) {
  return fmt::format("{}\n{}\n{}\n{}", it.check, it.rule, it.kernel, it.offset);
}

using Unpaired = std::vector<const Identity*>;

/// Pairs old findings with new ones, in order, and leaves null in the place of both.
template <class KeyOf>
void pair_off(Unpaired& old, Unpaired& now, const KeyOf& key_of) {
  std::unordered_map<std::string, std::vector<const Identity**>> waiting;
  for (size_t i = old.size(); i-- > 0;) {
    if (old[i] != nullptr) waiting[key_of(*old[i])].push_back(&old[i]);
  }
  waiting.erase("");
  for (const Identity*& finding : now) {
    const auto match = finding != nullptr ? waiting.find(key_of(*finding)) : waiting.end();
    if (match == waiting.end() || match->second.empty()) continue;
    *match->second.back() = finding = nullptr;
    match->second.pop_back();
  }
}

}  // namespace

Baseline::Baseline(const std::filesystem::path& path)
    : path_(path), known_(read_findings(InputFile(path).map().bytes)) {}

void Baseline::hide_from(Report& report) const {
  std::vector<Identity> identities;
  identities.reserve(report.diagnostics.size());
  Unpaired now;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    now.push_back(&identities.emplace_back(identity_of(diagnostic)));
  }
  Unpaired full;
  Unpaired bare;
  for (const Identity& known : known_) (known.instruction.empty() ? bare : full).push_back(&known);

  // A file may have been renamed, but one that kept its name has the first claim.
  for (const Key key : kKeys) {
    pair_off(full, now, [key](const Identity& it) {
      const std::string text = key(it);
      return text.empty() ? text : text + '\n' + it.input;
    });
  }
  for (const Key key : kKeys) pair_off(full, now, key);
  pair_off(bare, now, bare_key);

  // A baseline of assembly may have its lines from llvm-mc, which gives the line that uses a macro
  // instead of the line in its body.
  for (size_t i = 0; i < identities.size(); ++i) {
    if (const auto& line = report.diagnostics[i].consumer.assembler_line) {
      identities[i].move_to(*line);
    }
  }
  pair_off(full, now, std::mem_fn(&Identity::statement));

  std::vector<Diagnostic> shown;
  for (size_t i = 0; i < now.size(); ++i) {
    if (now[i] != nullptr) shown.push_back(std::move(report.diagnostics[i]));
  }
  report.hidden += report.diagnostics.size() - shown.size();
  report.diagnostics = std::move(shown);
}

}  // namespace gfxsim::sim
