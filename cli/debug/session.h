#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/debug/console.h"
#include "cli/debug/engine.h"
#include "cli/run_command.h"

namespace gfxsim::cli::debug {

/// This is thrown through the launch when the user leaves before its end.
struct Quit {
  ExitStatus status;  // It reflects what had happened by then.
};

/// Announces each stop, and executes commands until one lets the launch go on.
class Session {
 public:
  Session(const RunRequest& request, Console& console);

  /// Returns the plugin that stops the launch, and keeps the arguments for commands to name.
  sim::Plugin& attach_to(const sim::Launch& launch);

 private:
  /// What follows a command's name.
  struct Operands {
    std::string_view format;  // This is the text after a slash.
    std::vector<std::string_view> words;

    /// Removes `KEYWORD VALUE` from the words, and returns the value.
    std::optional<std::string_view> take(std::string_view keyword);
  };

  struct Command {
    std::string_view name;
    std::string_view aliases;  // Any unambiguous prefix of the name works too.
    std::string_view operands;
    std::string_view summary;
    size_t min_words;
    size_t max_words;
    void (Session::*execute)(Operands&);
  };

  static std::span<const Command> commands();
  static const Command& command_named(std::string_view name);

  void on_stop(const Stop& stop);
  void announce(const Stop& stop);
  sim::Diagnostic diagnose(const sim::Finding& finding);
  bool is_new_finding(const sim::Finding& finding);
  sim::Locator& locator();
  void execute(const std::string& line);

  const TrackedWave& chosen() const;
  const TrackedWave& unfinished_wave() const;
  const Site* current_site() const;
  const Site& site_in(const Operands& operands);
  void resume();
  void choose(const WaveId& id);
  Breakpoint locate(std::string_view text);

  void break_at(Operands& operands);
  void delete_breakpoints(Operands& operands);
  void continue_launch(Operands& operands);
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
  std::vector<sim::Argument> arguments_;
  Debugger debugger_;
  std::optional<sim::Locator> locator_;
  sim::Report met_;  // This has cautions too, and what the policy leaves out.
  size_t findings_shown_ = 0;
  const TrackedWave* chosen_ = nullptr;
  std::optional<unsigned> reported_lane_;  // The fault or finding of this stop names it.
  std::string repeatable_;                 // An empty line repeats this command.
  bool is_stopped_ = false;
  bool has_ended_ = false;
};

}  // namespace gfxsim::cli::debug
