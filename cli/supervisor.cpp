#include "cli/supervisor.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/log.h"
#include "cli/text.h"
#include "sim/loader/input_file.h"

namespace gfxsim::cli {
namespace {

/// How long a process that outlives the program has to end, or to become needed.
constexpr std::chrono::seconds kGracePeriod{3};
constexpr timespec kPollInterval{.tv_nsec = 20'000'000};

/// This marks a signal from the terminal, which the program has received already.
constexpr int kFromTerminal = 1;

bool asks_to_stop(int signal) {
  return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

/// Maps the id of each child to its name. A subreaper inherits the children of each one that dies.
std::map<pid_t, std::string> child_processes() {
  std::map<pid_t, std::string> children;
  std::error_code ignored;
  for (const std::filesystem::path& folder :
       std::filesystem::directory_iterator("/proc", ignored)) {
    // "ID (NAME) STATE PARENT ...", where the name may hold anything.
    std::string line;
    std::getline(std::ifstream(folder / "stat"), line, '\0');
    const size_t open = line.find('(');
    const size_t close = line.rfind(')');
    if (open == std::string::npos || close == std::string::npos) continue;
    char state = 0;
    pid_t parent = 0;
    std::istringstream(line.substr(close + 1)) >> state >> parent;
    const pid_t id = std::stoi(line);
    // In a namespace, /proc may count differently. Only a real child can be waited for.
    siginfo_t info;
    if (parent == getpid() && waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0)
      children[id] = line.substr(open + 1, close - open - 1);
  }
  return children;
}

std::vector<std::string> child_names() {
  std::vector<std::string> names;
  for (const auto& [id, name] : child_processes()) names.push_back(name);
  return names;
}

void kill_descendants() {
  for (bool any = true; std::exchange(any, false);) {
    for (const auto& [id, name] : child_processes()) {
      if (kill(id, SIGKILL) == 0) any = waitpid(id, nullptr, 0) == id || any;
    }
  }
}

/// Reaps the children that have ended, and tells whether any is left.
bool has_living_children() {
  pid_t ended = 0;
  while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return ended == 0;
}

pid_t start_program(std::vector<std::string> command, const sigset_t& mask) {
  std::vector<char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGXFSZ);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error = posix_spawnp(&child, argv[0], nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw InputError("cannot run {}: {}", shell_quoted(command[0]), strerror(error));
  return child;
}

}  // namespace

std::optional<int> Supervisor::split() {
  sigemptyset(&awaited_);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaddset(&awaited_, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited_, &original_mask_);

  first_ = getpid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t supervisor = fork();
  if (supervisor < 0) sim::throw_system_error("cannot start a process");
  if (supervisor == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
    prctl(PR_SET_NAME, "exec-supervisor");  // so that killing gfxsim by name spares it
    return std::nullopt;
  }

  int status = 0;
  while (waitpid(supervisor, &status, WNOHANG) == 0) {
    siginfo_t info;
    const int signal = sigwaitinfo(&awaited_, &info);
    if (signal <= 0 || signal == SIGCHLD) continue;
    sigqueue(supervisor, signal, {.sival_int = info.si_code == SI_KERNEL ? kFromTerminal : 0});
  }
  if (WIFSIGNALED(status)) kill_descendants();
  return status;
}

bool Supervisor::is_abandoned() const { return getppid() != first_; }

std::optional<int> Supervisor::run(const std::vector<std::string>& command,
                                   const std::function<bool()>& is_needed) {
  // The program stays in the terminal's group. We leave it, and must still be able to print, or to
  // fail to, without being stopped.
  const pid_t program = start_program(command, original_mask_);
  std::signal(SIGTTOU, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  setpgid(0, 0);

  std::optional<int> status = await_program(program);
  if (status && !was_told_to_stop_) status = await_others(*status, is_needed);
  if (!status || was_told_to_stop_) kill_descendants();
  return status;
}

// Signals are the program's to handle.
std::optional<int> Supervisor::await_program(pid_t program) {
  for (int status = 0; !is_abandoned();) {
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended == program) return status;
    if (ended > 0) continue;
    siginfo_t info;
    const int signal = sigwaitinfo(&awaited_, &info);
    if (signal <= 0 || signal == SIGCHLD) continue;
    was_told_to_stop_ |= asks_to_stop(signal);
    if (info.si_code != SI_QUEUE || info.si_value.sival_int != kFromTerminal) kill(program, signal);
  }
  return std::nullopt;
}

std::optional<int> Supervisor::await_others(int status, const std::function<bool()>& is_needed) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  bool has_said_so = false;
  for (Clock::time_point last_needed = start; has_living_children();) {
    if (is_abandoned()) return std::nullopt;
    if (const int signal = sigtimedwait(&awaited_, nullptr, &kPollInterval); asks_to_stop(signal)) {
      was_told_to_stop_ = true;
      return status != 0 ? status : W_EXITCODE(0, signal);
    }
    const Clock::time_point now = Clock::now();
    if (is_needed()) last_needed = now;
    if (now - last_needed > kGracePeriod) {
      survivors_ = child_names();
      break;
    }
    if (last_needed - start > kGracePeriod && !std::exchange(has_said_so, true)) {
      log(Severity::note, fmt::format("the program has ended; waiting for what still uses HIP: {}",
                                      fmt::join(child_names(), ", ")));
    }
  }
  return status;
}

}  // namespace gfxsim::cli
