#include "cli/progress_bar.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <string>

#include <fmt/format.h>

#include "cli/log.h"

namespace gfxsim::cli {
namespace {

using namespace std::chrono_literals;

std::string bar(uint64_t finished, uint64_t total, double seconds) {
  constexpr size_t kWidth = 24;
  const double done = std::min(static_cast<double>(finished) / static_cast<double>(total), 1.0);
  const std::string left =
      finished == 0 ? "" : fmt::format(", {:.0f} s left", seconds / done - seconds);
  return fmt::format("[{:{}}] {}/{} workgroups{}",
                     std::string(static_cast<size_t>(done * kWidth), '#'), kWidth, finished, total,
                     left);
}

void repaint(const std::string& line) { std::fputs(("\r" + line + "\x1b[K").c_str(), stderr); }

}  // namespace

ProgressBar::ProgressBar(uint64_t workgroups) : total_(workgroups) {
  if (!log_is_terminal()) return;
  painter_ = std::jthread([this](const std::stop_token& stop) { paint_until(stop); });
}

void ProgressBar::paint_until(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  const auto stopped_within = [&](std::chrono::milliseconds time) {
    return alarm.wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
  };

  const auto start = std::chrono::steady_clock::now();
  if (stopped_within(1s)) return;
  do {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    repaint(bar(finished_.load(std::memory_order_relaxed), total_, elapsed.count()));
  } while (!stopped_within(100ms));
  repaint("");
}

}  // namespace gfxsim::cli
