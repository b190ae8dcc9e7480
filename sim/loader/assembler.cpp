#include "sim/loader/assembler.h"

#include <algorithm>
#include <string>

#include "sim/loader/assembly_lines.h"
#include "sim/loader/assembly_source.h"
#include "sim/loader/bare_kernel.h"
#include "sim/loader/llvm_mc.h"
#include "sim/loader/option_name.h"

namespace gfxsim::sim {
namespace {

/// The word after `key` on the first line that starts with it.
std::optional<std::string_view> value_of(std::string_view source, std::string_view key) {
  const auto skip = [&](std::string_view characters) {
    source.remove_prefix(std::min(source.find_first_not_of(characters), source.size()));
  };
  for (skip(" \t\n"); !source.starts_with(key); skip(" \t\n")) {
    if (source.empty()) return std::nullopt;
    source.remove_prefix(std::min(source.find('\n'), source.size()));
  }
  source.remove_prefix(key.size());
  skip(" \t\"'");
  return source.substr(0, source.find_first_of(" \t\n\"';/"));
}

std::optional<TargetId> stated_target(std::string_view source) {
  auto triple = value_of(source, ".amdgcn_target");
  if (!triple) triple = value_of(source, "amdhsa.target:");
  const size_t name = triple ? triple->find("gfx") : std::string::npos;
  if (name == std::string::npos) return std::nullopt;
  return TargetId::parse(triple->substr(name));
}

std::string attributes(const TargetId& id, unsigned wave_size) {
  std::string text = fmt::format("-mattr=+wavefrontsize{}", wave_size);
  for (const auto& [name, setting] : {std::pair("xnack", id.xnack), {"sramecc", id.sramecc}}) {
    if (setting == Setting::on) text += fmt::format(",+{}", name);
    if (setting == Setting::off) text += fmt::format(",-{}", name);
  }
  return text;
}

/// The first lines of the assembler's complaints, with the file's name in them.
std::string complaints(Bytes output, const std::string& path) {
  constexpr size_t kMostShown = 4000;
  constexpr std::string_view kStdin = "<stdin>";
  std::string text(as_text(output).substr(0, kMostShown));
  for (size_t at = 0; (at = text.find(kStdin, at)) != std::string::npos; at += path.size()) {
    text.replace(at, kStdin.size(), path);
  }
  return text.substr(0, text.rfind('\n'));
}

[[noreturn]] void throw_blocked(std::string_view text, const std::filesystem::path& path) {
  const std::vector<std::string> names = read_statements(text, path).special_files;
  throw InputError(
      "llvm-mc was stopped while it waited to read {}; .include and .incbin need regular files",
      names.empty() ? "a pipe or a device" : fmt::format("'{}'", fmt::join(names, "' or '")));
}

}  // namespace

CodeObject read_assembly(std::string_view text, const std::filesystem::path& path,
                         const std::optional<TargetId>& target, bool wave64) {
  std::optional<TargetId> id = stated_target(text);
  if (!id) id = target;
  if (!id) {
    throw InputError("this is text; as assembly it needs .amdgcn_target or {}",
                     option_name("target"));
  }
  const auto wave32 = value_of(text, ".amdhsa_wavefront_size32");
  if (wave32) wave64 = wave32 == "0";
  if (const auto size = value_of(text, ".wavefront_size:"); size && !wave32) wave64 = size == "64";
  const unsigned wave_size = choose_wave_size(*id->target, wave64);

  const std::filesystem::path full_path = std::filesystem::absolute(path);
  const std::vector<std::string> options{"-triple=amdgcn-amd-amdhsa",
                                         fmt::format("-mcpu={}", id->target->name),
                                         attributes(*id, wave_size),
                                         "-filetype=obj",
                                         "-I",
                                         full_path.parent_path()};
  std::vector<std::string> with_lines = options;
  with_lines.insert(with_lines.end(), {"-g", "-main-file-name=" + full_path.string()});
  const auto [ending, output] = run_llvm_mc(std::move(with_lines), text);
  if (ending == Assembled::blocked) throw_blocked(text, full_path);
  if (ending == Assembled::failed) {
    throw InputError("does not assemble for {}:\n{}", id->text(), complaints(output.bytes, path));
  }
  CodeObject code = read_code_object(output);
  code.assembly = std::make_shared<AssemblyLines>(std::string(text), full_path, options, code);
  if (code.kernels.empty()) add_bare_kernel(code, wave_size);
  return code;
}

}  // namespace gfxsim::sim
