#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/debug/console.h"
#include "cli/debug/debugger.h"
#include "cli/run_command.h"

namespace gfxsim::cli::debug {

/// Thrown through the launch, when its user leaves before the end.
struct Quit {
  ExitStatus status;  // of what had happened by then
};

/// Tells of each stop, and obeys commands until one lets the launch go on.
class Session {
 public:
  Session(const RunRequest& request, Console& console);

  sim::Plugin& instrument_for(const sim::Launch& launch);

 private:
  /// What follows a command's name.
  struct Operands {
    std::string_view format;  // after a slash
    std::vector<std::string_view> words;

    /// Takes `KEYWORD VALUE` out, and gives the value.
    std::optional<std::string_view> take(std::string_view keyword);
  };

  struct Command {
    std::string_view name;
    std::string_view aliases;  // that are not just its unambiguous start
    std::string_view operands;
    std::string_view summary;
    size_t least_words;
    size_t most_words;
    void (Session::*obey)(Operands&);
  };

  static std::span<const Command> commands();
  static const Command& command_named(std::string_view name);

  void on_stop(const Stop& stop);
  void announce(const Stop& stop);
  bool is_news(const sim::Finding& finding);
  sim::Locator& locator();
  void obey(const std::string& line);

  const Track& chosen() const;
  const Track& unfinished_wave() const;
  const Spot* current_spot() const;
  const Spot& spot_in(const Operands& operands);
  void resume();
  void advance(uint64_t instructions, uint64_t lines);
  void choose(const WaveId& id);
  WaveId wave_in(const WorkgroupId& workgroup, std::string_view text) const;
  Breakpoint locate(std::string_view text);

  void break_at(Operands& operands);
  void delete_breakpoints(Operands& operands);
  void go_on(Operands& operands);
  void step(Operands& operands);
  void next(Operands& operands);
  void wave(Operands& operands);
  void workgroup(Operands& operands);
  void info(Operands& operands);
  void where(Operands& operands);
  void disassemble(Operands& operands);
  void list(Operands& operands);
  void print(Operands& operands);
  void examine(Operands& operands);
  void help(Operands& operands);
  void quit(Operands& operands);

  const RunRequest& request_;
  Console& console_;
  sim::Launch launch_;
  Debugger debugger_;
  std::optional<sim::Locator> locator_;
  std::vector<sim::Diagnostic> findings_;  // so far, those that a baseline hides included
  size_t findings_shown_ = 0;
  const Track* chosen_ = nullptr;
  std::optional<unsigned> culprit_;  // the lane of the fault or finding that has stopped it
  uint64_t breakpoints_set_ = 0;
  std::string repeatable_;  // what an empty line means
  bool is_stopped_ = false;
  bool has_ended_ = false;
};

}  // namespace gfxsim::cli::debug
