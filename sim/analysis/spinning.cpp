#include "sim/analysis/spinning.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "sim/analysis/control_flow.h"

namespace gfxsim::sim {
namespace {

using isa::AccessKind;

constexpr size_t kLongestIdiom = 32;  // instructions

/// A Site without the footprint, which costs far more than decoding and is seldom needed.
struct Located {
  int64_t offset;
  decoder::Instruction instruction;

  const isa::Operation& operation() const { return instruction.operation(); }
  AccessKind access() const { return operation().memory.kind; }
  Site site() const { return {offset, instruction}; }
};

bool writes_or_synchronises(const Located& located) {
  using enum isa::BarrierRole;
  return located.access() > AccessKind::load ||
         !isa::EnumSet<isa::BarrierRole>{none, query, wake_up}.contains(
             located.operation().barrier);
}

/// The instructions from `start` on, up to and including the first that writes memory or is a
/// barrier. The one at `spinner` does not end them, even if it is an atomic.
std::vector<Located> quiet_code_at(const InstructionAt& code, int64_t start, int64_t spinner) {
  std::vector<Located> run;
  run.reserve(kLongestIdiom);
  for (int64_t offset = start; run.size() < kLongestIdiom;) {
    const std::optional<decoder::Instruction> instruction = code(offset);
    if (!instruction) break;
    run.push_back({offset, *instruction});
    if (offset != spinner && writes_or_synchronises(run.back())) break;
    offset += 4 * std::ssize(instruction->words());
  }
  return run;
}

/// The registers that hold some chosen results, or values that were computed from those.
class Taint {
 public:
  void add_results_of(const Site& site) {
    for (const RegisterUse& use : site.footprint.writes()) set(use, true);
  }

  /// Whether it reaches one of the instruction's sources for which `counts` holds.
  bool reaches(const Site& site, auto counts) const {
    return std::ranges::any_of(site.footprint.reads(), [&](const RegisterUse& use) {
      const auto registers = std::span(registers_).subspan(use.first, use.count);
      return counts(use) && std::ranges::count(registers, true) != 0;
    });
  }

  /// Taints the instruction's results if any of its sources is tainted, and otherwise clears them.
  void propagate(const Site& site) {
    for (const RegisterUse& result : site.footprint.writes()) {
      set(result, reaches(site, [&](const RegisterUse& source) {
            return !result.is_vector() || source.first != slot::kExec;
          }));
    }
  }

 private:
  void set(const RegisterUse& use, bool value) {
    std::ranges::fill(std::span(registers_).subspan(use.first, use.count), value);
  }

  std::array<bool, kRegisterCount> registers_{};
};

/// Whether the address of `access` is the same in every pass of the loop, of which `body` is all
/// but the closing branch.
bool has_fixed_address(const Located& access, std::span<const Located> body) {
  Taint varying;
  for (const Located& located : body) varying.add_results_of(located.site());
  // The loop may work out the same address afresh each time, from values that do not vary.
  for (const Located& located : body) {
    if (located.offset >= access.offset) break;
    located.access() == AccessKind::none ? varying.propagate(located.site())
                                         : varying.add_results_of(located.site());
  }
  return !varying.reaches(access.site(),
                          [](const RegisterUse& use) { return is_address(use.field); });
}

/// The loop around the first instruction of the quiet code `ahead`, from its head to its closing
/// branch. Empty if there is none, or if it is not quiet.
std::vector<Located> loop_around(const InstructionAt& code, std::span<const Located> ahead) {
  const int64_t inside = ahead.front().offset;
  for (const Located& branch : ahead) {
    const std::optional<int64_t> head = branch_target(branch.instruction, branch.offset);
    if (!head || *head > inside) continue;
    std::vector<Located> loop = quiet_code_at(code, *head, inside);
    const auto last = std::ranges::find(loop, branch.offset, &Located::offset);
    if (last == loop.end()) return {};
    loop.erase(last + 1, loop.end());
    return loop;
  }
  return {};
}

/// `ahead` is the quiet code that starts with the access.
bool first_spins(const InstructionAt& code, std::span<const Located> ahead) {
  const std::vector<Located> loop = loop_around(code, ahead);
  return !loop.empty() && has_fixed_address(ahead.front(), {loop.begin(), loop.end() - 1});
}

}  // namespace

bool spins(const InstructionAt& code, int64_t offset) {
  const std::vector<Located> ahead = quiet_code_at(code, offset, offset);
  return !ahead.empty() && first_spins(code, ahead);
}

bool starts_spinning(const InstructionAt& code, int64_t offset) {
  const std::vector<Located> ahead = quiet_code_at(code, offset, offset);
  if (ahead.empty()) return false;
  const Located& load = ahead.front();
  const auto next =
      std::ranges::find(ahead.begin() + 1, ahead.end(), AccessKind::load, &Located::access);
  const auto may_skip_loop = [](const Located& located) {
    return is_conditional_branch(located.operation());
  };
  return next != ahead.end() && &next->operation() == &load.operation() &&
         next->instruction.field(isa::Field::offset) ==
             load.instruction.field(isa::Field::offset) &&
         std::any_of(ahead.begin(), next, may_skip_loop) && first_spins(code, {next, ahead.end()});
}

bool waits_on_clock(const InstructionAt& code, int64_t offset) {
  const std::vector<Located> ahead = quiet_code_at(code, offset, offset);
  if (ahead.empty()) return false;
  std::vector<Located> loop = loop_around(code, ahead);
  const auto read = std::ranges::find(loop, offset, &Located::offset);
  const auto accesses = [](const Located& located) { return located.access() != AccessKind::none; };
  if (read == loop.end() || std::ranges::any_of(loop, accesses)) return false;

  std::ranges::rotate(loop, read);
  Taint time;
  time.add_results_of(loop.front().site());
  for (const Located& located : std::span(loop).subspan(1)) {
    const Site site = located.site();
    if (is_conditional_branch(located.operation()) &&
        time.reaches(site, [](const RegisterUse&) { return true; })) {
      return true;
    }
    time.propagate(site);
  }
  return false;
}

bool loads_guess(const InstructionAt& code, int64_t offset) {
  const std::vector<Located> ahead = quiet_code_at(code, offset, offset);
  if (ahead.size() < 2 || !is_compare_swap(ahead.back().operation())) return false;
  Taint loaded;
  loaded.add_results_of(ahead.front().site());
  for (const Located& between : std::span(ahead).subspan(1, ahead.size() - 2))
    loaded.propagate(between.site());
  return loaded.reaches(ahead.back().site(),
                        [](const RegisterUse& use) { return use.field == isa::Field::data; });
}

}  // namespace gfxsim::sim
