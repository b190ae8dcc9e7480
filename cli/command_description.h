#pragma once

#include <string>
#include <vector>

namespace gfxsim::cli {

/// An option or a positional argument, as `--help` shows it.
struct OptionDescription {
  std::vector<std::string> names;  // "-v" and "--verbose", or "FILE"
  std::string value;               // "GFX"; empty for a flag or a positional argument
  std::string help;
  bool is_required = false;
  bool takes_several = false;

  bool is_positional() const { return !names.front().starts_with('-'); }
};

struct CommandDescription {
  std::string path;  // "gfxsim trace show"
  std::string summary;
  std::string notes;  // plain text, laid out for a terminal
  std::vector<OptionDescription> options;
  std::vector<CommandDescription> commands;

  std::string name() const { return path.substr(path.rfind(' ') + 1); }
};

/// Describes the whole command line, for the man page and the shells' completion.
CommandDescription describe_command_line();

}  // namespace gfxsim::cli
