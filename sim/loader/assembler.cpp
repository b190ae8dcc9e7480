#include "sim/loader/assembler.h"

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <vector>

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/loader/bare_kernel.h"
#include "sim/loader/input_file.h"

namespace gfxsim::sim {
namespace {

constexpr int kNewestLlvm = 22;
constexpr int kOldestLlvm = 15;

std::string without_marks_of_windows(std::string_view source) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string text(source.substr(source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  std::erase(text, '\r');
  return text;
}

/// The word after `key` on the first line that starts with it.
std::optional<std::string> value_of(const std::string& source, std::string_view key) {
  for (size_t at = 0; (at = source.find(key, at)) != std::string::npos; at += key.size()) {
    const size_t line = source.rfind('\n', at) + 1;
    if (source.find_first_not_of(" \t", line) != at) continue;
    std::string word;
    std::istringstream(source.substr(at + key.size(), source.find('\n', at) - at)) >> word;
    std::erase_if(word, [](char c) { return c == '"' || c == '\''; });
    return word;
  }
  return std::nullopt;
}

std::optional<TargetId> stated_target(const std::string& source) {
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

FileDescriptor memory_file(std::string_view content = {}) {
  FileDescriptor file(memfd_create("llvm-mc", MFD_CLOEXEC));
  if (!file.write(std::as_bytes(std::span(content))) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_system_error("cannot start an assembler");
  }
  return file;
}

/// Runs the newest llvm-mc on three standard streams, and says whether it succeeded.
bool run_llvm_mc(std::vector<std::string> options, const std::array<int, 3>& streams) {
  std::vector<char*> argv{nullptr};
  for (std::string& option : options) argv.push_back(option.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams[i], i);

  std::vector<std::string> names{fmt::format("llvm-mc-{}", kNewestLlvm), "llvm-mc"};
  for (int version = kNewestLlvm - 1; version >= kOldestLlvm; --version) {
    names.insert(names.end() - 1, fmt::format("llvm-mc-{}", version));
  }
  pid_t pid = 0;
  const bool started = std::ranges::any_of(names, [&](std::string& name) {
    argv[0] = name.data();
    return posix_spawnp(&pid, argv[0], &actions, nullptr, argv.data(), environ) == 0;
  });
  posix_spawn_file_actions_destroy(&actions);
  if (!started) throw InputError("assembly needs LLVM's llvm-mc on PATH, as from Debian's llvm-22");
  int status = 0;
  return waitpid(pid, &status, 0) == pid && status == 0;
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

}  // namespace

CodeObject read_assembly(Bytes source, const std::filesystem::path& path,
                         const std::optional<TargetId>& target, bool wave64) {
  const std::string text = without_marks_of_windows(as_text(source));
  std::optional<TargetId> id = stated_target(text);
  if (!id) id = target;
  if (!id) throw InputError("this is text; as assembly it needs .amdgcn_target or --target");
  const auto wave32 = value_of(text, ".amdhsa_wavefront_size32");
  if (wave32) wave64 = wave32 == "0";
  if (const auto size = value_of(text, ".wavefront_size:"); size && !wave32) wave64 = size == "64";
  const unsigned wave_size = choose_wave_size(*id->target, wave64);

  const std::filesystem::path full_path = std::filesystem::absolute(path);
  const FileDescriptor in = memory_file(text);
  FileDescriptor out = memory_file();
  FileDescriptor err = memory_file();
  if (!run_llvm_mc({"-triple=amdgcn-amd-amdhsa", fmt::format("-mcpu={}", id->target->name),
                    attributes(*id, wave_size), "-filetype=obj", "-g",
                    "-main-file-name=" + full_path.string(), "-I", full_path.parent_path()},
                   {in.get(), out.get(), err.get()})) {
    throw InputError("does not assemble for {}:\n{}", id->text(),
                     complaints(InputFile(std::move(err)).map().bytes, path));
  }
  CodeObject code = read_code_object(InputFile(std::move(out)).map());
  if (code.kernels.empty()) add_bare_kernel(code, wave_size);
  return code;
}

}  // namespace gfxsim::sim
