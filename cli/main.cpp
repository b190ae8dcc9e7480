#include <csignal>
#include <exception>
#include <new>

#include "cli/command_line.h"
#include "cli/log.h"

int main(int argc, char** argv) {
  using namespace gfxsim::cli;
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past the limit fails, and is cleaned up
  try {
    start_log(log_is_terminal());
    return static_cast<int>(run_command_line(argc, argv));
  } catch (const std::bad_alloc&) {
    log(Severity::error, "the host is out of memory");
  } catch (const std::exception& error) {
    log(Severity::error, error.what());
  }
  return static_cast<int>(ExitStatus::bad_input);
}
