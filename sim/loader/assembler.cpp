#include "sim/loader/assembler.h"

#include <algorithm>
#include <string>

#include "sim/loader/assembly_dialect.h"
#include "sim/loader/assembly_lines.h"
#include "sim/loader/assembly_source.h"
#include "sim/loader/bare_kernel.h"
#include "sim/loader/llvm_mc.h"
#include "sim/loader/option_name.h"
#include "sim/loader/text_file.h"

namespace gfxsim::sim {
namespace {

/// The options that do not depend on the dialect.
std::vector<std::string> symbols_and_folders(const std::vector<std::string>& definitions,
                                             const IncludeFolders& folders) {
  constexpr size_t kMostBytes = 64 << 10;  // well within what a program may be started with
  std::vector<std::string> options;
  for (const std::string& definition : definitions) {
    const size_t equals = definition.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == definition.size()) {
      throw InputError("{} takes NAME=INTEGER, not '{}'", option_name("defsym"), definition);
    }
    options.push_back("--defsym=" + definition);
  }
  for (const std::filesystem::path& folder : folders) options.push_back("-I" + folder.string());
  size_t bytes = 0;
  for (const std::string& option : options) bytes += option.size();
  if (bytes > kMostBytes) {
    throw InputError("the symbols and folders for the assembler may take at most {} KiB",
                     kMostBytes >> 10);
  }
  return options;
}

/// Runs llvm-mc over one file, in as many dialects as it takes.
class FileAssembler {
 public:
  FileAssembler(std::string_view text, const std::filesystem::path& path,
                const FileOptions& options)
      : text_(text), name_(path), path_(std::filesystem::absolute(path)), options_(options) {
    folders_.push_back(path_.parent_path());
    for (const std::filesystem::path& folder : options.include_folders) {
      folders_.push_back(std::filesystem::absolute(folder.empty() ? "." : folder));
    }
  }

  CodeObject assemble() const {
    Attempt attempt = try_dialect(first_dialect());
    if (!attempt.succeeded() && attempt.dialect.may_be_wave64) {
      AssemblyDialect wider = attempt.dialect;
      wider.wave_size = 64;
      attempt = better_of(attempt, try_dialect(wider));
    }
    if (!attempt.succeeded() && attempt.dialect.has_altmacro && !attempt.dialect.needs_old_llvm) {
      attempt = retry_with_old_llvm(attempt);
    }
    const AssemblyDialect& dialect = attempt.dialect;
    if (!attempt.succeeded()) {
      throw InputError("does not assemble for {}{}:\n{}{}", dialect.target.text(),
                       dialect.old_version != 0
                           ? fmt::format(" as code object version {}", dialect.old_version)
                           : "",
                       first_complaints(attempt.said()), advice_for(dialect));
    }
    CodeObject code = read_code_object(attempt.result.output, dialect.wave_size == 64);
    code.target_id.target = dialect.target.target;
    code.assembly = std::make_shared<AssemblyLines>(dialect.adapted(text_), path_, folders_,
                                                    command_for(dialect), code);
    if (code.kernels.empty()) add_bare_kernel(code, dialect.wave_size);
    return code;
  }

 private:
  struct Attempt {
    AssemblyDialect dialect;
    Assembled result;

    bool succeeded() const { return result.ending == Assembled::succeeded; }
    std::string_view said() const { return as_text(result.output.bytes); }
  };

  AssemblySource read_source() const { return read_statements(text_, path_, folders_); }

  std::string advice_for(const AssemblyDialect& dialect) const {
    // llvm-mc's complaints about these two point at a character that cannot be seen.
    const AssemblySource source = read_source();
    if (!source.marked_files.empty()) {
      return fmt::format("\n{} has a byte-order mark; save an included file as UTF-8 without one",
                         source.marked_files.front());
    }
    for (const Statement& statement : source.statements) {
      if (statement.text.find(kNoBreakSpace) == std::string::npos) continue;
      return fmt::format("\nline {} of {} has a no-break space (U+00A0); use plain spaces",
                         statement.line, source.files[statement.file]);
    }
    if (!dialect.stand_in.empty())
      return fmt::format("\nthe llvm-mc on PATH is too old for that target, and assembled for {}",
                         dialect.stand_in);
    return dialect.has_altmacro && !dialect.needs_old_llvm
               ? "\na source with .altmacro may need the llvm-mc of LLVM 14 to 17 on PATH"
               : "";
  }

  /// Where both attempts fail, the one with fewer complaints is likely to be what the author meant.
  static Attempt better_of(const Attempt& failed, const Attempt& other) {
    return other.succeeded() || other.said().size() < failed.said().size() ? other : failed;
  }

  /// Under `.altmacro`, a newer LLVM replaces a parameter's name even where no backslash comes
  /// before it, which breaks sources that were written for an older one.
  Attempt retry_with_old_llvm(const Attempt& failed) const {
    AssemblyDialect older = failed.dialect;
    older.needs_old_llvm = true;
    try {
      return better_of(failed, try_dialect(older));
    } catch (const InputError&) {
      return failed;  // there is no such llvm-mc, and the first complaints say more than that
    }
  }

  AssemblyDialect first_dialect() const {
    std::vector<std::string_view> texts{text_};
    if (text_.find(".include") == std::string_view::npos) {
      return AssemblyDialect::of(texts, options_);
    }
    const AssemblySource source = read_source();
    if (options_.on_source) std::ranges::for_each(source.files, options_.on_source);
    for (const Statement& statement : source.statements) {
      if (statement.file != 0) texts.emplace_back(statement.text);
    }
    return AssemblyDialect::of(texts, options_);
  }

  LlvmMcCommand command_for(const AssemblyDialect& dialect) const {
    LlvmMcCommand command{dialect.llvm_mc_options(), dialect.needs_old_llvm, dialect.old_version};
    std::ranges::move(symbols_and_folders(options_.definitions, folders_),
                      std::back_inserter(command.options));
    return command;
  }

  /// Follows the dialect's revisions, of which there are at most three.
  Attempt try_dialect(const AssemblyDialect& dialect) const {
    LlvmMcCommand command = command_for(dialect);
    command.options.insert(command.options.end(), {"-g", "-main-file-name=" + path_.string()});
    Attempt attempt{dialect, run_llvm_mc(std::move(command), dialect.adapted(text_))};
    if (attempt.result.ending == Assembled::blocked) throw_blocked();
    if (attempt.succeeded()) return attempt;
    // An llvm-mc that is too new for the version only says so about a source without mistakes.
    if (dialect.old_version != 0) run_llvm_mc(command_for(dialect), "\n");
    const std::optional<AssemblyDialect> revised = dialect.revised_for(attempt.said());
    return revised ? try_dialect(*revised) : attempt;
  }

  /// The first of llvm-mc's complaints, with the file's name in place of <stdin>.
  std::string first_complaints(std::string_view all) const {
    constexpr size_t kMostShown = 4000;
    constexpr std::string_view kStdin = "<stdin>";
    std::string text(all.substr(0, kMostShown));
    for (size_t at = 0; (at = text.find(kStdin, at)) != std::string::npos; at += name_.size()) {
      text.replace(at, kStdin.size(), name_);
    }
    return text.substr(0, text.rfind('\n'));
  }

  [[noreturn]] void throw_blocked() const {
    const std::vector<std::string> names = read_source().special_files;
    throw InputError(
        "llvm-mc was stopped while it waited to read {}; .include and .incbin need regular files",
        names.empty() ? "a pipe or a device" : fmt::format("'{}'", fmt::join(names, "' or '")));
  }

  std::string_view text_;
  std::string name_;  // as the user gave it
  std::filesystem::path path_;
  const FileOptions& options_;
  IncludeFolders folders_;
};

}  // namespace

CodeObject read_assembly(std::string_view text, const std::filesystem::path& path,
                         const FileOptions& options) {
  return FileAssembler(text, path, options).assemble();
}

}  // namespace gfxsim::sim
