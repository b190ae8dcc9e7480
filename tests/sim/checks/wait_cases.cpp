#include "tests/sim/checks/wait_cases.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "decoder/decoder.h"
#include "sim/loader/target_id.h"
#include "tests/sim/checks/harness.h"
#include "tests/sim/execution/test_wave.h"
#include "tests/support/process.h"

namespace gfxsim::test {
namespace {

const isa::Target& target_of(const std::string& id) { return *sim::TargetId::parse(id).target; }

std::vector<size_t> offsets_in(const std::string& assembly, const Gpu& gpu) {
  const isa::Target& target = target_of(gpu.target);
  const std::vector<uint32_t> words =
      assemble_program(assembly, {std::string(target.name), gpu.wave_size})
          .value_or(std::vector<uint32_t>{});
  const decoder::Decoder decoder(target, gpu.wave_size);
  std::vector<size_t> offsets;
  decoder::Instruction instruction;
  for (size_t at = 0; at < words.size(); at += instruction.words().size()) {
    if (decoder.decode(std::span(words).subspan(at), instruction) != decoder::DecodeStatus::ok)
      break;
    offsets.push_back(at * sizeof(uint32_t));
  }
  return offsets;
}

void expect_findings(const WaitCase& test, const Gpu& gpu, auto findings_in) {
  EXPECT_EQ(summaries(findings_in(test.mended)), std::vector<std::string>{});
  if (test.fix.empty()) return;
  const std::vector<sim::Finding> found = findings_in(test.broken);
  const std::vector<size_t> offsets = offsets_in(test.broken, gpu);
  ASSERT_EQ(summaries(found),
            std::vector{fmt::format("{}@{}<-{}", test.rule, offsets.at(test.consumer),
                                    offsets.at(test.producer))});
  EXPECT_EQ(found.front().fix, test.fix);
  EXPECT_EQ(found.front().level, test.level);
}

}  // namespace

WaitCase::WaitCase(const std::string& heading) : title(heading) {
  std::istringstream words(heading.substr(0, heading.find(": ")));
  words >> rule;
  for (std::string word; words >> word;) {
    if (word == "static") {
      runs = false;
      continue;
    }
    if (word == "caution") {
      level = sim::Level::caution;
      continue;
    }
    const std::string target = word.substr(0, word.find('/'));
    const bool wide = word.ends_with("/64") || !target_of(target).has_wave_size(32);
    gpus.push_back({target, wide ? 64U : 32U});
  }
}

void WaitCase::add(char mark, const std::string& line) {
  mended += line + '\n';
  if (mark == '+') {
    fix += (fix.empty() ? "" : "\n") + line;
    consumer = instructions;
    return;
  }
  broken += line + '\n';
  if (mark == '>') producer = instructions;
  if (!line.ends_with(':')) ++instructions;
}

std::vector<WaitCase> read_wait_cases(const std::filesystem::path& path) {
  std::vector<WaitCase> cases;
  std::istringstream file(read_file(path));
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    if (!line.starts_with(' ')) {
      cases.emplace_back(line);
      continue;
    }
    const size_t star = line.find(" * ");
    const bool repeats = star != std::string::npos;
    for (int left = repeats ? std::stoi(line.substr(4)) : 1; left > 0; --left) {
      cases.back().add(line[2], line.substr(repeats ? star + 3 : 4));
    }
  }
  return cases;
}

void expect_verdicts(const WaitCase& test, sim::CheckSet checks) {
  for (const Gpu& gpu : test.gpus) {
    SCOPED_TRACE(fmt::format("{} ({})", test.title, gpu.target));
    expect_findings(test, gpu, [&](const std::string& assembly) {
      return check_assembly(assembly, gpu, checks).findings;
    });
    if (!test.runs) continue;
    expect_findings(test, gpu, [&](const std::string& assembly) {
      const sim::LaunchResult result = run_assembly(assembly, gpu, checks);
      EXPECT_EQ(result.fault ? result.fault->message : "", "");
      return result.findings;
    });
  }
}

bool breaks_and_mends(const std::vector<WaitCase>& cases, std::string_view rule) {
  return std::ranges::any_of(
      cases, [&](const WaitCase& test) { return test.rule == rule && !test.fix.empty(); });
}

}  // namespace gfxsim::test
