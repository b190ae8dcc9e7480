#include "cli/debug/views.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <utility>

#include "cli/text.h"
#include "isa/error.h"
#include "sim/loader/source_text.h"
#include "sim/report/diagnostic.h"

namespace gfxsim::cli::debug {
namespace {

constexpr unsigned kBefore = 4;  // lines of a listing, before and after its middle
constexpr unsigned kAfter = 5;

std::string_view arrow_if(bool is_current) { return is_current ? "=>" : "  "; }

std::string source_row(std::string_view mark, unsigned number, std::string_view text) {
  return fmt::format("{} {:5} | {}\n", mark, number, text);
}

std::string instruction_row(const Spot& spot, bool is_current, const Code& code) {
  const std::string target =
      spot.branch_target ? fmt::format("  ; to {}", *spot.branch_target) : "";
  return fmt::format("{} {:5}:  {}{}\n", arrow_if(is_current), spot.offset,
                     code.text_at(spot.offset), target);
}

/// Empty if the line is not to be had.
std::string excerpt(const Line* line) {
  if (line == nullptr) return "";
  const std::string text = sim::source_text({line->file, line->number});
  return text.empty() ? "" : source_row("  ", line->number, text);
}

std::string describe(const Spot& spot, const Code& code) {
  return fmt::format("offset {} in {}{}", spot.offset, sim::one_line(code.function_at(spot.offset)),
                     spot.line != nullptr ? " at " + debug::describe(*spot.line) : "");
}

std::string progress_of(const Track& wave, const Code& code) {
  if (wave.has_ended()) return "ended";
  const bool waits = wave.state->state == sim::Wave::State::at_barrier;
  return describe(*wave.spot, code) + (waits ? ", held by a barrier" : "");
}

}  // namespace

std::string describe(const WaveId& wave) {
  return sim::describe_wave({.workgroup = wave.workgroup, .wave = wave.index});
}

std::string describe(const Line& line) {
  const std::string name = std::filesystem::path(line.file).filename();
  return fmt::format("{}:{}", sim::one_line(name), line.number);
}

std::string describe(const Breakpoint& breakpoint) {
  std::string text;
  for (const Line* line : breakpoint.lines) text += describe(*line) + ", ";
  text += fmt::format("offset{} {}", breakpoint.offsets.size() == 1 ? "" : "s",
                      fmt::join(breakpoint.offsets, ", "));
  if (breakpoint.workgroup)
    text += fmt::format(", only workgroup ({})", fmt::join(*breakpoint.workgroup, ", "));
  if (breakpoint.wave) text += fmt::format(", only wave {}", *breakpoint.wave);
  return text;
}

std::string position_of(const Track& wave, const Code& code) {
  std::string heading = fmt::format("{}: {}\n", describe(wave.id), progress_of(wave, code));
  if (wave.has_ended()) return heading;
  return heading + excerpt(wave.spot->line) + instruction_row(*wave.spot, true, code);
}

std::string backtrace_of(const Track& wave, const Code& code) {
  std::string text = position_of(wave, code);
  for (const Spot* call : wave.calls | std::views::reverse)
    text += fmt::format("called from {}\n", describe(*call, code));
  return text;
}

std::string table_of_waves(const std::list<Group>& groups, const Track* chosen, const Code& code) {
  std::string text;
  for (const Group& group : groups) {
    for (const Track& wave : group.waves) {
      text += fmt::format("{} {}: exec {:#0{}x}, {} done, {}\n", &wave == chosen ? '*' : ' ',
                          describe(wave.id), wave.state->exec(), 2 + wave.state->lanes() / 4,
                          counted(wave.executed, "instruction"), progress_of(wave, code));
    }
  }
  return text;
}

std::string disassembly_around(int64_t offset, const Spot* current, const Code& code) {
  const auto middle = code.spots().find(offset);
  const auto first = std::ranges::prev(middle, kBefore, code.spots().begin());
  const auto end = std::ranges::next(middle, kAfter + 1, code.spots().end());
  std::string text;
  const Line* line = nullptr;
  for (const auto& [at, spot] : std::ranges::subrange(first, end)) {
    if (std::exchange(line, spot.line) != spot.line && line != nullptr)
      text += fmt::format("   ; {}\n", describe(*line));
    text += instruction_row(spot, &spot == current, code);
  }
  return text;
}

std::string source_around(const Line& middle, const Line* current) {
  const auto text_of = [&](unsigned number) { return sim::source_text({middle.file, number}); };
  if (text_of(middle.number).empty())
    throw InputError("cannot read line {} of {}", middle.number, middle.file);
  unsigned last = middle.number + kAfter;
  while (text_of(last).empty()) --last;
  std::string text;
  for (unsigned number = std::max(middle.number, kBefore + 1) - kBefore; number <= last; ++number) {
    const bool is_current = current != nullptr && *current == Line{middle.file, number};
    text += source_row(arrow_if(is_current), number, text_of(number));
  }
  return text;
}

}  // namespace gfxsim::cli::debug
