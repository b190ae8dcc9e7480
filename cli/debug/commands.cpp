// What each of the debugger's commands does.

#include <algorithm>
#include <bit>
#include <utility>

#include "cli/debug/memory_view.h"
#include "cli/debug/places.h"
#include "cli/debug/register_view.h"
#include "cli/debug/session.h"
#include "cli/debug/views.h"
#include "cli/log.h"
#include "cli/text.h"
#include "isa/error.h"

namespace gfxsim::cli::debug {
namespace {

constexpr size_t kAny = SIZE_MAX;

constexpr std::string_view kTerms = R"(
LOCATION  LINE, FILE:LINE, *OFFSET in bytes from the kernel's entry, or a function or label
REGISTER  v1, a0, s4, ttmp9, a tuple such as v[2:3], exec, vcc, scc, m0, mode or flat_scratch
LANES     5, or a list such as 0,8..15
FORMAT    x, d, u, f, or a type: i8 u8 i16 u16 i32 u32 i64 u64 f16 bf16 f32 f64
ADDRESS   a sum of numbers, registers, variables and arguments: arg1+16, s[4:5]+v0
)";

void say(const std::string& text) { print_result(printable(text)); }

uint64_t count_in(std::span<const std::string_view> words) {
  const uint64_t count = words.empty() ? 1 : parse_unsigned(words[0]);
  if (count == 0) throw InputError("the count must be at least 1");
  return count;
}

}  // namespace

std::span<const Session::Command> Session::commands() {
  static constexpr Command kCommands[] = {
      {"break", "b", "LOCATION [workgroup X,Y,Z] [wave N]", "Stop each wave that gets there", 1, 5,
       &Session::break_at},
      {"delete", "d", "[NUMBER]...", "Delete these breakpoints, or all", 0, kAny,
       &Session::delete_breakpoints},
      {"continue", "c", "", "Run to a breakpoint, a finding, a fault or the end", 0, 0,
       &Session::continue_launch},
      {"step", "s si stepi", "[N]", "Run N instructions of the chosen wave", 0, 1, &Session::step},
      {"next", "n", "[N]", "Run N source lines of it, and any calls in them", 0, 1, &Session::next},
      {"wave", "", "N", "Choose a wave of this workgroup", 1, 1, &Session::wave},
      {"workgroup", "", "X[,Y[,Z]] [wave N]", "Choose one of another, running until it starts", 1,
       3, &Session::workgroup},
      {"info", "i", "breakpoints|waves", "List the breakpoints, or the resident waves", 1, 1,
       &Session::info},
      {"where", "bt backtrace", "", "Show the wave's place and its callers", 0, 0, &Session::where},
      {"disassemble", "", "[LOCATION]", "Show the instructions around it", 0, 1,
       &Session::disassemble},
      {"list", "l", "[LOCATION]", "Show the source around it", 0, 1, &Session::list},
      {"print", "p", "[/FORMAT] REGISTER [LANES]", "Show a register", 1, 2, &Session::print},
      {"x", "", "[/COUNTFORMAT] [lds|scratch] ADDRESS [lane N]", "Show memory: x/8f32 arg1+16", 1,
       kAny, &Session::examine},
      {"help", "h", "[COMMAND]", "Describe the commands", 0, 1, &Session::help},
      {"quit", "q", "", "Leave; before the launch's end, write no file", 0, 0, &Session::quit}};
  return kCommands;
}

const TrackedWave& Session::chosen() const {
  if (chosen_ == nullptr) throw InputError("the launch has ended, so there is no wave");
  return *chosen_;
}

const TrackedWave& Session::unfinished_wave() const {
  if (chosen().has_ended()) throw InputError("{} has ended", describe(chosen_->id));
  return *chosen_;
}

Breakpoint Session::locate(std::string_view text) {
  Location location = find_location(text, debugger_.code());
  say(location.remarks);
  return std::move(location.breakpoint);
}

void Session::break_at(Operands& operands) {
  const auto workgroup = operands.take("workgroup");
  const auto wave = operands.take("wave");
  if (operands.words.size() > 1)
    throw InputError("'{}' is neither `workgroup` nor `wave`", operands.words[1]);
  Breakpoint breakpoint = locate(operands.words[0]);
  if (workgroup) breakpoint.workgroup = find_workgroup(*workgroup, debugger_);
  if (wave)
    breakpoint.wave =
        find_wave(*wave, breakpoint.workgroup.value_or(WorkgroupId{}), debugger_).index;
  say(fmt::format("Breakpoint {} at {}\n", debugger_.add_breakpoint(breakpoint),
                  describe(breakpoint)));
}

void Session::delete_breakpoints(Operands& operands) {
  if (operands.words.empty()) debugger_.clear_breakpoints();
  for (const std::string_view number : operands.words)
    debugger_.remove_breakpoint(parse_unsigned(number));
}

/// A script cannot always know how often it will stop, so going on too often is no error.
void Session::resume() {
  if (has_ended_) say("The launch has ended.\n");
  is_stopped_ = has_ended_;
}

void Session::continue_launch(Operands& /*operands*/) { resume(); }

void Session::step(Operands& operands) {
  const uint64_t count = count_in(operands.words);
  if (!has_ended_) debugger_.step_instructions(unfinished_wave(), count);
  resume();
}

void Session::next(Operands& operands) {
  debugger_.code().require_lines();
  const uint64_t count = count_in(operands.words);
  if (!has_ended_) debugger_.step_lines(unfinished_wave(), count);
  resume();
}

void Session::choose(const WaveId& id) {
  if (const TrackedWave* wave = debugger_.find_wave(id)) {
    if (std::exchange(chosen_, wave) != wave) reported_lane_.reset();
    return say(position_of(*chosen_, debugger_.code()));
  }
  if (has_ended_) throw InputError("the launch has ended");
  if (debugger_.has_started(id.workgroup))
    throw InputError("workgroup ({}) has ended", fmt::join(id.workgroup, ", "));
  debugger_.run_to_start_of(id);
  resume();
}

void Session::wave(Operands& operands) {
  choose(find_wave(operands.words[0], chosen().id.workgroup, debugger_));
}

void Session::workgroup(Operands& operands) {
  const std::string_view wave = operands.take("wave").value_or("0");
  if (operands.words.size() > 1) throw InputError("write a workgroup without spaces: 3,0,0");
  choose(find_wave(wave, find_workgroup(operands.words[0], debugger_), debugger_));
}

void Session::info(Operands& operands) {
  const std::string_view topic = operands.words[0];
  if (std::string_view("waves").starts_with(topic))
    return say(table_of_waves(debugger_.resident_groups(), &chosen(), debugger_.code()));
  if (!std::string_view("breakpoints").starts_with(topic))
    throw InputError("there is `info breakpoints` and `info waves`, but no `info {}`", topic);
  if (debugger_.breakpoints().empty()) say("No breakpoints.\n");
  for (const auto& [number, breakpoint] : debugger_.breakpoints())
    say(fmt::format("{}: {}; {}\n", number, describe(breakpoint), counted(breakpoint.hits, "hit")));
}

void Session::where(Operands& /*operands*/) { say(backtrace_of(chosen(), debugger_.code())); }

const Site* Session::current_site() const {
  return chosen_ != nullptr && !chosen_->has_ended() ? chosen_->site : nullptr;
}

const Site& Session::site_in(const Operands& operands) {
  if (operands.words.empty()) return *unfinished_wave().site;
  return debugger_.code().at(*locate(operands.words[0]).offsets.begin());
}

void Session::disassemble(Operands& operands) {
  say(disassembly_around(site_in(operands).offset, current_site(), debugger_.code()));
}

void Session::list(Operands& operands) {
  debugger_.code().require_lines();
  const Site& site = site_in(operands);
  const Line* line = site.line == nullptr && operands.words.empty() ? chosen().line : site.line;
  if (line == nullptr) throw InputError("offset {} has no source line", site.offset);
  say(source_around(*line, current_site() != nullptr ? current_site()->line : nullptr));
}

void Session::print(Operands& operands) {
  const sim::Wave& wave = *chosen().state;
  const sim::LoweringContext& context = debugger_.code().context();
  const std::string_view lanes = operands.words.size() > 1 ? operands.words[1] : "";
  say(show_registers(sim::debug::find_registers(operands.words[0], context), wave, context.layout,
                     operands.format, lanes));
}

void Session::examine(Operands& operands) {
  unsigned lane = 0;
  if (const auto given = operands.take("lane")) {
    lane = parse_lane(*given, *chosen().state);
  } else if (chosen_ != nullptr && chosen_->state->exec() != 0) {
    lane = reported_lane_.value_or(std::countr_zero(chosen_->state->exec()));
  }
  std::span<const std::string_view> words = operands.words;
  const Space space = words[0] == "lds"       ? Space::lds
                      : words[0] == "scratch" ? Space::scratch
                                              : Space::global;
  if (space != Space::global) words = words.subspan(1);
  const MemoryView memory{debugger_, arguments_, {debugger_.code().context(), chosen_, lane}};
  say(memory.show(space, fmt::to_string(fmt::join(words, " ")), operands.format));
}

void Session::help(Operands& operands) {
  for (const Command& command :
       operands.words.empty() ? commands() : std::span(&command_named(operands.words[0]), 1)) {
    const std::string usage = fmt::format(
        "{}{}{}", command.name, command.operands.starts_with("[/") ? "" : " ", command.operands);
    say(fmt::format("{:48}{}\n", usage, command.summary));
  }
  print_result(kTerms);
}

void Session::quit(Operands& /*operands*/) {
  if (!has_ended_) {
    // Earlier workgroups go on after a fault, so one may not have been announced yet.
    if (const auto& workgroup = debugger_.faulted_workgroup()) {
      log(Severity::error, fmt::format("workgroup ({}) has faulted; the launch's end would say how",
                                       fmt::join(*workgroup, ", ")));
      throw Quit{ExitStatus::fault};
    }
    throw Quit{findings_shown_ != 0 ? ExitStatus::findings : ExitStatus::ok};
  }
  is_stopped_ = false;
}

}  // namespace gfxsim::cli::debug
