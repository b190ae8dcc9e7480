#include <csignal>
#include <exception>
#include <new>

#include <fcntl.h>
#include <unistd.h>

#include "cli/command_line.h"
#include "cli/log.h"
#include "cli/text.h"
#include "sim/loader/option_name.h"

namespace {

/// An output file could otherwise get a closed stream's descriptor, and receive what is printed to
/// that stream.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/", O_RDONLY | O_CLOEXEC);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gfxsim::cli;
  occupy_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // so that a write past the limit fails, and is cleaned up
  gfxsim::sim::name_options_as_flags();
  try {
    start_log(log_is_terminal());
    const ExitStatus status = run_command_line(argc, argv);
    require_results_written();
    return static_cast<int>(status);
  } catch (const std::bad_alloc&) {
    log(Severity::error, "the host is out of memory");
  } catch (const std::exception& error) {
    log(Severity::error, error.what());
  }
  return static_cast<int>(ExitStatus::bad_input);
}
