#include "cli/diagnostics.h"

#include <filesystem>
#include <fstream>

#include "cli/log.h"
#include "cli/names.h"

namespace gfxsim::cli {
namespace {

/// The line, with a caret under its column, if the source is still where it was compiled.
std::string excerpt(const sim::SourceLine& source) {
  constexpr size_t kMaxLineLength = 400;
  constexpr uintmax_t kMaxFileBytes = 1 << 26;
  std::error_code error;
  if (std::filesystem::file_size(source.file, error) > kMaxFileBytes || error) return "";
  std::ifstream file(source.file);
  std::string line;
  for (unsigned number = 0; number < source.line; ++number) {
    if (!std::getline(file, line)) return "";
  }
  if (line.ends_with('\r')) line.pop_back();
  if (line.size() > kMaxLineLength) return "";

  std::string text = fmt::format("\n{:5} | {}", source.line, line);
  if (source.column == 0 || source.column > line.size()) return text;
  text += "\n      | ";
  for (const char c : line.substr(0, source.column - 1)) text += c == '\t' ? c : ' ';
  return text + '^';
}

std::string origin_of(const sim::SourceLine& source) {
  std::error_code ignored;
  const std::string nearby = std::filesystem::proximate(source.file, ignored);
  const std::string& file = nearby.empty() || nearby.starts_with("..") ? source.file : nearby;
  if (source.column == 0) return fmt::format("{}:{}", file, source.line);
  return fmt::format("{}:{}:{}", file, source.line, source.column);
}

std::string describe(const sim::Place& place, std::string_view instruction,
                     const Locator& locator) {
  std::string text;
  if (!instruction.empty()) text += fmt::format("\n  instruction: {}", instruction);
  text += fmt::format("\n  at: offset {} from {}", place.offset,
                      sim::short_name(locator.kernel().name));
  if (const auto callee = locator.callee(place.offset)) text += ", in " + *callee;
  text += fmt::format(" (address {:#x}, {})", locator.address(place.offset),
                      locator.code().target().name);
  text +=
      fmt::format("\n  in: workgroup ({}), wave {}", fmt::join(place.workgroup, ", "), place.wave);
  if (place.lane) text += fmt::format(", lane {}", *place.lane);
  return text;
}

void log_at(Severity severity, const std::string& headline, const std::string& details,
            const std::optional<sim::SourceLine>& source) {
  if (!source) return log(severity, headline + details);
  log(severity, headline + excerpt(*source) + details, origin_of(*source));
}

}  // namespace

std::optional<std::string> Locator::callee(int64_t offset) const {
  const sim::CodeSymbol* function = code().function_at(address(offset));
  if (function == nullptr || function->address == kernel().entry) return std::nullopt;
  return sim::demangle(function->name);
}

std::optional<sim::SourceLine> Locator::source_line(int64_t offset) const {
  if (!lines_) lines_.emplace(code());
  return lines_->find(address(offset));
}

void log_diagnostics(const sim::LaunchResult& result, const Locator& locator) {
  for (const sim::Finding& finding : result.findings) {
    std::string details = describe(finding.place, finding.instruction, locator);
    if (finding.count > 1) details += fmt::format(" (the first of {} times)", finding.count);
    if (!finding.fix.empty()) details += "\n  fix: " + finding.fix;
    log_at(Severity::warning, fmt::format("{} [{}]", finding.message, name_of(finding.check)),
           details, locator.source_line(finding.place.offset));
  }
  if (const auto& fault = result.fault) {
    std::string details = describe(fault->place, fault->instruction, locator);
    if (fault->kind == sim::FaultKind::instruction_limit) {
      details += "\n  fix: if the kernel does end, raise --max-instructions, or lift it with 0";
    }
    log_at(Severity::error, fmt::format("{} [{}]", fault->message, name_of(fault->kind)), details,
           locator.source_line(fault->place.offset));
  }
}

}  // namespace gfxsim::cli
