#include "tests/support/process.h"

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace gfxsim::test {
namespace {

namespace fs = std::filesystem;

class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    std::string name = fs::temp_directory_path() / "gfxsim-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    path_ = name;
  }
  ~TemporaryDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace

ProcessResult run_process(const std::vector<std::string>& command, std::string_view input) {
  const fs::path in = temporary_file(input);
  const fs::path out = temporary_file("");
  const fs::path err = temporary_file("");
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDERR_FILENO, err.c_str(), O_WRONLY, 0);

  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, argv[0], &streams, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);

  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  ProcessResult result{.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                       .out = read_file(out),
                       .err = read_file(err),
                       .peak_kib = usage.ru_maxrss};
  for (const fs::path& stream : {in, out, err}) fs::remove(stream);
  return result;
}

std::string output_of(const std::vector<std::string>& command, std::string_view input) {
  ProcessResult result = run_process(command, input);
  if (result.status != 0) {
    throw std::runtime_error(fmt::format("{} failed:\n{}", fmt::join(command, " "), result.err));
  }
  return std::move(result.out);
}

fs::path temporary_path(std::string_view suffix) {
  static const TemporaryDirectory directory;
  static std::atomic<unsigned> count = 0;
  return directory.path() / fmt::format("{}{}", count++, suffix);
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    throw std::runtime_error("cannot write " + path.string());
  }
}

fs::path temporary_file(std::string_view bytes, std::string_view suffix) {
  fs::path path = temporary_path(suffix);
  write_file(path, bytes);
  return path;
}

}  // namespace gfxsim::test
