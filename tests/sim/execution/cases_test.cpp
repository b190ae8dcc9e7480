#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/sim/execution/case_file.h"

namespace gfxsim::test {
namespace {

using Outcome = std::map<std::string, std::string>;

std::string name_of(sim::FaultKind kind) {
  constexpr const char* kNames[] = {"address", "illegal",  "unsupported",
                                    "trap",    "deadlock", "limit"};
  return kNames[static_cast<unsigned>(kind)];
}

/// What went wrong, if anything.
std::string run_trial(TestWave& wave, const Gpu& gpu, const Trial& trial) {
  WaveState state(gpu.wave_size);
  for (const Assignment& assignment : trial.before) assign(state, assignment, ~uint64_t{0});
  WaveState expected = state;
  const uint64_t active =
      state.scalars[sim::slot::kExec] | uint64_t{state.scalars[sim::slot::kExec + 1]} << 32;

  *wave.group().tally = {};
  const std::optional<sim::Fault> fault = wave.run(state);
  const std::vector<sim::Finding> findings = wave.group().tally->findings();
  const Outcome outcome{
      {"fault", fault ? name_of(fault->kind) : "none"},
      {"finding", findings.empty() ? "none" : std::string(findings.front().rule)},
      {"lane", fault && fault->place.lane ? std::to_string(*fault->place.lane) : "none"},
      {"nops", std::to_string(wave.issued().nop_wait_states)},
      {"cycles", std::to_string(wave.issued().cycles)}};
  Outcome wanted{{"fault", "none"}, {"finding", "none"}};
  for (const Assignment& assignment : trial.after) {
    if (outcome.contains(assignment.name)) {
      wanted[assignment.name] = assignment.values;
    } else {
      assign(expected, assignment, active);
    }
  }
  for (const auto& [name, value] : wanted) {
    if (outcome.at(name) == value) continue;
    return fmt::format("  {} is {}, not {} {}\n", name, outcome.at(name), value,
                       fault ? fault->message : "");
  }
  return differences(state, expected);
}

void run_case(const std::filesystem::path& file, const Case& test) {
  bool assembled = false;
  std::string refusal;
  for (const Gpu& gpu : representative_gpus()) {
    if (!test.is_for(gpu)) continue;
    refusal.clear();
    const auto code = assemble_program(test.program, gpu, &refusal);
    if (!code) continue;
    assembled = true;
    for (const sim::Engine engine : engines()) {
      TestWave wave(gpu, *code, engine);
      for (const Trial& trial : test.trials) {
        const std::string wrong = run_trial(wave, gpu, trial);
        if (wrong.empty()) continue;
        ADD_FAILURE_AT(file.c_str(), trial.line)
            << test.program << "  on " << gpu.target << " wave" << gpu.wave_size << ", "
            << test::name_of(engine) << "\n"
            << wrong;
        return;
      }
    }
  }
  if (!assembled || test.trials.empty()) {
    ADD_FAILURE_AT(file.c_str(), test.line) << test.program << "never ran. " << refusal;
  }
}

class Cases : public testing::TestWithParam<std::filesystem::path> {};

TEST_P(Cases, Hold) {
  for (const Case& test : read_cases(GetParam())) run_case(GetParam(), test);
}

INSTANTIATE_TEST_SUITE_P(, Cases, testing::ValuesIn(case_files()),
                         [](const auto& file) { return file.param.stem().string(); });

}  // namespace
}  // namespace gfxsim::test
