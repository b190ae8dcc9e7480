#include <fmt/format.h>

#include "packaging/help/help_files.h"
#include "sim/support/text.h"

namespace gfxsim::packaging {
namespace {

constexpr std::string_view kClosingSections = R"(.SH ENVIRONMENT
.TP
.B NO_COLOR
If set, diagnostics have no colour.
.TP
.B TMPDIR
The folder for temporary files, which a long trace can make large.
.SH SEE ALSO
The manual is installed in \fIshare/doc/gfxsim\fR. Start with \fIREADME.md\fR and
\fIdocs/tutorial.md\fR; \fIdocs/cli.md\fR is the full reference for these commands.
)";

/// So that what is copied from the page is what a shell takes.
std::string roff(std::string_view plain) {
  std::string text(plain);
  for (const auto& [from, to] : {std::pair("\\", "\\e"), std::pair("-", "\\-"),
                                 std::pair("`", "\\(ga"), std::pair("'", "\\(aq")})
    text = replaced(text, from, to);
  return text.starts_with('.') ? "\\&" + text : text;
}

std::string spelling_of(const Option& option) {
  const std::string names = roff(fmt::to_string(fmt::join(option.names, ", ")));
  if (option.is_positional())
    return fmt::format("\\fI{}\\fR{}", names, option.takes_several ? "..." : "");
  return fmt::format("\\fB{}\\fR{}", names,
                     option.value.empty() ? "" : " \\fI" + roff(option.value) + "\\fR");
}

std::string synopsis_of(const Command& command) {
  std::string options;
  std::string positionals;
  for (const Option& option : command.options) {
    if (option.is_required) {
      (option.is_positional() ? positionals : options) += ' ' + spelling_of(option);
    } else if (option.is_positional()) {
      positionals += " [" + spelling_of(option) + ']';
    }
  }
  return fmt::format("\\fB{}\\fR{} [\\fIOPTION\\fR]...{}\n.br\n", command.path, options,
                     positionals);
}

/// Prose is filled. A paragraph with indented lines is a table or an example, and keeps its layout.
std::string notes_of(const Command& command) {
  std::string text;
  const std::string paragraphs = replaced(command.notes, "\n\n", "\f");
  for (const std::string_view paragraph : sim::split(paragraphs, '\f')) {
    const bool is_laid_out = paragraph.find("\n ") != paragraph.npos;
    text += is_laid_out ? ".PP\n.nf\n" : ".PP\n";
    for (const std::string_view line : sim::split(paragraph, '\n')) text += roff(line) + '\n';
    if (is_laid_out) text += ".fi\n";
  }
  return text;
}

std::string options_of(const Command& command, bool with_help) {
  std::string text;
  for (const Option& option : command.options) {
    if (with_help || option.names.back() != "--help")
      text += fmt::format(".TP\n{}\n{}\n", spelling_of(option), roff(option.help));
  }
  return text;
}

}  // namespace

std::string man_page(const Command& program) {
  std::string synopsis;
  std::string sections;
  for (const Command* command : with_subcommands(program)) {
    if (command->commands.empty()) synopsis += synopsis_of(*command);
    if (command == &program) continue;
    sections += fmt::format(".SS {}\n{}.\n{}{}", command->path, roff(command->summary),
                            options_of(*command, false), notes_of(*command));
  }
  return fmt::format(
      ".TH GFXSIM 1 \"\" \"gfxsim {}\"\n.nh\n.ad l\n"
      ".SH NAME\ngfxsim \\- a simulator of AMD GPU wavefronts\n"
      ".SH SYNOPSIS\n{}.SH DESCRIPTION\n{}\n{}.SH OPTIONS\n{}.SH COMMANDS\n{}{}",
      GFXSIM_VERSION, synopsis, roff(program.summary), notes_of(program), options_of(program, true),
      sections, kClosingSections);
}

}  // namespace gfxsim::packaging
