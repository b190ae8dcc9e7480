#include "cli/log.h"

#include <array>
#include <cstdlib>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include "cli/text.h"

namespace gfxsim::cli {

void start_log(bool verbose) {
  const auto colour = std::getenv("NO_COLOR") != nullptr ? spdlog::color_mode::never
                                                         : spdlog::color_mode::automatic;
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "gfxsim", std::make_shared<spdlog::sinks::stderr_color_sink_mt>(colour)));
  spdlog::set_pattern("%n: %^%l:%$ %v");
  spdlog::set_level(verbose ? spdlog::level::info : spdlog::level::warn);
}

void log(Severity severity, std::string_view message, std::string_view origin) {
  constexpr std::array kLevels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::default_logger()
      ->clone(printable(origin))
      ->log(kLevels.at(static_cast<size_t>(severity)), printable(message));
}

bool log_is_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace gfxsim::cli
