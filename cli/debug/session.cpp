// The loop that reads commands. What each of them does is in commands.cpp.

#include "cli/debug/session.h"

#include <algorithm>
#include <utility>

#include "cli/debug/views.h"
#include "cli/log.h"
#include "cli/text.h"
#include "isa/error.h"

namespace gfxsim::cli::debug {
namespace {

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const std::string_view part : split(text, '\t')) {
    for (const std::string_view word : split(part, ' ')) {
      if (!word.empty()) words.push_back(word);
    }
  }
  return words;
}

}  // namespace

std::optional<std::string_view> Session::Operands::take(std::string_view keyword) {
  const auto found = std::find(words.begin() + 1, words.end(), keyword);
  if (found == words.end()) return std::nullopt;
  if (found + 1 == words.end()) throw InputError("'{}' needs a value after it", keyword);
  const std::string_view value = found[1];
  words.erase(found, found + 2);
  return value;
}

Session::Session(const RunRequest& request, Console& console)
    : request_(request),
      console_(console),
      debugger_([this](const Stop& stop) { on_stop(stop); },
                [this](const sim::Finding& finding) { return is_new_finding(finding); },
                Console::interrupt()) {}

sim::Plugin& Session::attach_to(const sim::Launch& launch) {
  arguments_ = launch.arguments;
  return debugger_;
}

void Session::on_stop(const Stop& stop) {
  chosen_ = stop.wave;
  reported_lane_.reset();
  has_ended_ = stop.result != nullptr;
  announce(stop);

  for (is_stopped_ = true; is_stopped_;) {
    const std::optional<std::string> line = console_.read();
    if (!line) return debugger_.detach();
    try {
      execute(line->empty() ? std::string(repeatable_) : *line);
    } catch (const InputError& error) {
      if (!console_.is_interactive()) throw InputError("{}: {}", console_.place(), error.what());
      log(Severity::error, error.what());
    }
  }
}

void Session::announce(const Stop& stop) {
  if (stop.ended) print_result(describe(*stop.ended) + " has ended.\n");
  if (stop.interrupted) print_result("\nInterrupted.\n");
  for (const uint64_t number : stop.breakpoints)
    print_result(fmt::format("Breakpoint {}, ", number));
  if (chosen_ != nullptr) print_result(printable(position_of(*chosen_, debugger_.code())));
  for (const sim::Finding& finding : stop.findings) {
    for (const sim::Remark& remark : remarks_on(diagnose(finding))) log(remark, Stream::results);
    reported_lane_ = finding.place.lane;
  }
  if (stop.result == nullptr) return;
  if (!stop.result->fault) {
    return print_result("The launch has ended. `x` still reads its buffers; `quit` saves them.\n");
  }
  reported_lane_ = stop.result->fault->place.lane;
  const sim::Report report = locator().report_launch(debugger_.kernel(), *stop.result);
  log(remark_on(report.faults.front()), Stream::results);
}

sim::Diagnostic Session::diagnose(const sim::Finding& finding) {
  sim::Diagnostic diagnostic = locator().diagnose(debugger_.kernel(), finding);
  diagnostic.is_from_launch = true;
  diagnostic.standing = request_.policy.standing_of(diagnostic);
  return diagnostic;
}

/// Which of two twins a baseline hides depends on both, so all that were met are judged again.
bool Session::is_new_finding(const sim::Finding& finding) {
  if (met_.diagnostics.emplace_back(diagnose(finding)).standing != sim::Standing::finding)
    return false;
  request_.policy.apply_to(met_);
  const size_t count = met_.count(sim::Standing::finding);
  return std::exchange(findings_shown_, count) < count;
}

sim::Locator& Session::locator() {
  if (!locator_) locator_.emplace(request_.file.path, *debugger_.dispatch().code);
  return *locator_;
}

const Session::Command& Session::command_named(std::string_view name) {
  std::vector<std::string_view> candidates;
  for (const Command& command : commands()) {
    if (command.name == name || std::ranges::count(words_of(command.aliases), name) != 0)
      return command;
    if (!name.empty() && command.name.starts_with(name)) candidates.push_back(command.name);
  }
  if (candidates.empty()) throw InputError("'{}' is no command; `help` lists them", name);
  if (candidates.size() > 1)
    throw InputError("'{}' could be {}", name, fmt::join(candidates, " or "));
  return command_named(candidates[0]);
}

void Session::execute(const std::string& line) {
  repeatable_.clear();
  if (line.empty()) return;
  const size_t name_end = std::min(line.find_first_of(" \t/"), line.size());
  const Command& command = command_named(std::string_view(line).substr(0, name_end));
  Operands operands{.words = words_of(std::string_view(line).substr(name_end))};
  auto& words = operands.words;
  if (command.operands.starts_with("[/") && !words.empty() && words[0].starts_with('/')) {
    operands.format = words[0].substr(1);
    words.erase(words.begin());
  }
  if (words.size() < command.min_words || words.size() > command.max_words)
    throw InputError("the usage is: {} {}", command.name, command.operands);
  (this->*command.execute)(operands);
  if (command.execute == &Session::step || command.execute == &Session::next ||
      command.execute == &Session::continue_launch)
    repeatable_ = line;
}

}  // namespace gfxsim::cli::debug
