#include "sim/report/remarks.h"

#include <array>
#include <cstdlib>
#include <filesystem>

#include <unistd.h>

#include "sim/loader/option_name.h"
#include "sim/loader/source_text.h"
#include "sim/support/text.h"

namespace gfxsim::sim {
namespace {

/// Quotes the line, with a caret under its column.
std::string excerpt(const SourceLine& source) {
  const std::string line = source_text(source);
  if (line.empty()) return "";

  std::string text = fmt::format("\n{:5} | {}", source.line, line);
  if (source.column == 0 || source.column > line.size()) return text;
  text += "\n      | ";
  for (const char c : line.substr(0, source.column - 1)) text += c == '\t' ? c : ' ';
  return text + '^';
}

std::string origin_of(const SourceLine& source) {
  std::error_code ignored;
  const std::string nearby = std::filesystem::proximate(source.file, ignored);
  const std::string& file = nearby.empty() || nearby.starts_with("..") ? source.file : nearby;
  if (source.column == 0) return fmt::format("{}:{}", file, source.line);
  return fmt::format("{}:{}:{}", file, source.line, source.column);
}

/// Finds the outermost expansion that is not an `.include`, which is the likeliest to be in the
/// user's own code.
const Expansion* outermost_use(const Location& location) {
  const Expansion* last = nullptr;
  for (const Expansion& expansion : location.expansions) {
    if (expansion.kind != Expansion::Kind::include) last = &expansion;
  }
  return last;
}

std::string kernel_name(std::string_view symbol) { return one_line(short_name(symbol)); }

/// A headline at a place in the code, and labelled lines below it.
class Paragraph {
 public:
  Paragraph(const Origin& origin, const Location& location, std::string headline)
      : origin_(origin), location_(location), text_(std::move(headline)) {
    if (location.source) text_ += excerpt(*location.source);
    for (const Expansion& expansion : location.expansions) {
      text_ += "\n  " + one_line(describe(expansion) + " at " + origin_of(expansion.source));
      if (&expansion == outermost_use(location)) text_ += excerpt(expansion.source);
    }
  }

  /// Nothing is added for an empty value. Further lines line up under the first.
  Paragraph& add(std::string_view label, std::string_view value) {
    const std::string indent = '\n' + std::string(label.size() + 4, ' ');
    if (!value.empty())
      text_ += fmt::format("\n  {}: {}", label, fmt::join(split(value, '\n'), indent));
    return *this;
  }

  Paragraph& at(int64_t offset, std::string_view instruction = {}) {
    const bool is_elsewhere = location_.callee && location_.callee != demangle(origin_.kernel);
    const std::string callee = is_elsewhere ? ", in " + one_line(*location_.callee) : "";
    return add("instruction", instruction)
        .add("at",
             fmt::format("offset {} from {}{} (address {:#x}, {})", offset,
                         kernel_name(origin_.kernel), callee, location_.address, origin_.target));
  }

  Remark as(Severity severity) const {
    return {severity, text_,
            one_line(location_.source ? origin_of(*location_.source) : origin_.input)};
  }

 private:
  const Origin& origin_;
  const Location& location_;
  std::string text_;
};

std::string some_of(const std::vector<std::string>& kernels) {
  constexpr size_t kMostNamed = 3;
  std::string text;
  for (size_t i = 0; i < std::min(kernels.size(), kMostNamed); ++i) {
    text += (i == 0 ? "" : ", ") + kernel_name(kernels[i]);
  }
  if (kernels.size() > kMostNamed) text += fmt::format(" and {} more", kernels.size() - kMostNamed);
  return text;
}

}  // namespace

std::vector<Remark> remarks_on(const Diagnostic& diagnostic, bool executed) {
  const Finding& finding = diagnostic.finding;
  Paragraph warning(diagnostic.origin, diagnostic.consumer,
                    fmt::format("{} [{}]", finding.message, finding.check));
  warning.at(finding.place.offset, finding.instruction);
  if (executed) {
    const std::string times =
        finding.count > 1 ? fmt::format(" (the first of {} times)", finding.count) : "";
    warning.add("in", describe_wave(finding.place) + times);
  }
  warning.add("also from", some_of(diagnostic.other_kernels)).add("rule", finding.rule);
  warning.add("waits", describe_waits(finding)).add("fix", finding.fix);
  if (!finding.producer) return {warning.as(Severity::warning)};

  const bool is_race = finding.producer->is_in_other_wave;
  Paragraph note(diagnostic.origin, *diagnostic.producer,
                 is_race ? "the other access is here" : "the earlier instruction is here");
  note.at(finding.producer->place.offset, finding.producer->instruction);
  if (is_race) note.add("in", describe_wave(finding.producer->place));
  return {warning.as(Severity::warning), note.as(Severity::note)};
}

Remark remark_on(const Omission& omission) {
  Paragraph remark(omission.origin, omission.location, omission.reason + " [incomplete]");
  if (omission.offset) {
    remark.at(*omission.offset, omission.instruction);
  } else {
    remark.add("code", one_line(omission.origin.target));
  }
  return remark.as(omission.is_error ? Severity::error : Severity::warning);
}

Remark remark_on_fault(const Report::Run& run) {
  const Fault& fault = *run.result.fault;
  Paragraph error(run.origin, run.fault_location,
                  fmt::format("{} [{}]", fault.message, name_of(fault.kind)));
  error.at(fault.place.offset, fault.instruction).add("in", describe_wave(fault.place));
  if (fault.kind == FaultKind::instruction_limit) {
    error.add("fix", fmt::format("if the kernel does end, raise {}, or lift it with 0",
                                 option_name("max-instructions")));
  }
  return error.as(Severity::error);
}

std::string to_text(const Remark& remark, bool in_colour) {
  using Style = std::pair<std::string_view, std::string_view>;  // a name and an ANSI colour
  static constexpr std::array<Style, 4> kStyles{
      {{"info", "32"}, {"note", "36;1"}, {"warning", "33;1"}, {"error", "31;1"}}};
  const auto [name, colour] = kStyles.at(static_cast<size_t>(remark.severity));
  const std::string label =
      in_colour ? fmt::format("\x1b[{}m{}:\x1b[m", colour, name) : fmt::format("{}:", name);
  return fmt::format("{}: {} {}\n", printable(remark.origin), label, printable(remark.message));
}

bool shows_colour(int descriptor) {
  const char* terminal = std::getenv("TERM");
  return std::getenv("NO_COLOR") == nullptr && isatty(descriptor) != 0 && terminal != nullptr &&
         std::string_view(terminal) != "dumb";
}

}  // namespace gfxsim::sim
