#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/checks/uninit/atomics.h"
#include "sim/checks/uninit/padding.h"
#include "sim/loader/code_file.h"
#include "sim/runtime/device.h"
#include "tests/sim/checks/harness.h"
#include "tests/sim/execution/test_wave.h"
#include "tests/support/process.h"

namespace gfxsim::test {
namespace {

using isa::Generation;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const sim::CheckSet kUninit{"uninit"};

/// The head of uninit_cases.txt explains these.
struct UninitCase {
  std::string heading;
  std::vector<std::string> lines;
};

std::vector<UninitCase> read_uninit_cases() {
  std::vector<UninitCase> cases;
  std::istringstream file(read_file(GFXSIM_UNINIT_CASES));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(' ')) cases.back().lines.push_back(line);
    if (!line.empty() && std::islower(line[0]) != 0) cases.push_back({line, {}});
  }
  return cases;
}

std::string prologue(Generation generation) {
  const uint32_t raw_dwords = generation >= Generation::gfx12_5 ? 0
                              : generation >= Generation::gfx10 ? 0x3101'6fac
                                                                : 0x2'7fac;
  return fmt::format(R"(
      s_load_dwordx2 s[8:9], s[0:1], 0
      s_mov_b32 s10, 65536
      s_mov_b32 s11, {:#x}
      s_mov_b32 m0, -1
      v_lshlrev_b32 v0, 2, v0
      )",
                     raw_dwords);
}

std::string expanded(const std::string& line, Generation generation) {
  if (!line.starts_with("store ")) return line + '\n';
  return generation < Generation::gfx9
             ? fmt::format("buffer_store_dword {}, v0, s[8:11], 0 offen\n", line.substr(6))
             : fmt::format("global_store_dword v0, {}, s[8:9]\n", line.substr(6));
}

std::vector<sim::Finding> findings_of(const sim::LaunchResult& result) {
  EXPECT_EQ(result.fault ? result.fault->message : "", "");
  std::vector<sim::Finding> findings = result.findings;
  std::erase_if(findings,
                [](const sim::Finding& each) { return each.level == sim::Level::caution; });
  return findings;
}

std::vector<sim::Finding> findings_in(const std::string& assembly, const Gpu& gpu,
                                      Shape shape = {}) {
  const Generation generation = isa::target_named(gpu.target).generation;
  return findings_of(run_assembly(prologue(generation) + assembly, gpu, kUninit, shape));
}

void expect_verdicts(const UninitCase& test, const std::string& rule, const Gpu& gpu) {
  const Generation generation = isa::target_named(gpu.target).generation;
  std::string broken;
  std::string mended;
  std::string consumer;
  std::string producer;
  const auto offset = [&] {
    return 4 * (assemble_program(prologue(generation) + broken, gpu).value().size() - 1);
  };
  for (const std::string& line : test.lines) {
    if (line[2] == '!') consumer = fmt::format("{}@{}", rule, offset());
    if (line[2] == '>') producer = fmt::format("<-{}", offset());
    const std::string instruction = expanded(line.substr(4), generation);
    mended += instruction;
    if (line[2] != '+') broken += instruction;
  }
  EXPECT_THAT(summaries(findings_in(mended, gpu)), IsEmpty());
  if (rule == "none") return;
  EXPECT_THAT(summaries(findings_in(broken, gpu)), ElementsAre(consumer + producer));
}

TEST(Uninit, CasesHold) {
  for (const UninitCase& test : read_uninit_cases()) {
    std::istringstream words(test.heading.substr(0, test.heading.find(':')));
    std::string rule;
    words >> rule;
    for (std::string word; words >> word;) {
      SCOPED_TRACE(fmt::format("{} ({})", test.heading, word));
      const std::string target = word.substr(0, word.find('/'));
      const bool wide = word.ends_with("/64") || !isa::target_named(target).has_wave_size(32);
      EXPECT_NO_THROW(expect_verdicts(test, rule, {target, wide ? 64U : 32U}));
    }
  }
}

TEST(Uninit, AFindingNamesTheOriginAndTheLane) {
  const auto found = findings_in(R"(
      s_mov_b64 exec, 7
      ds_write_b32 v0, v0
      s_mov_b64 exec, -1
      ds_read_b32 v3, v0
      v_add_u32 v4, 1, v3
      global_store_dword v0, v4, s[8:9])",
                                 {"gfx900"});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].message,
            "the stored value depends, through v4, on LDS at 0xc, which was never written");
  EXPECT_EQ(found[0].place.lane, 3);
  EXPECT_EQ(found[0].producer.value_or(sim::Producer{}).instruction, "ds_read_b32 v3, v0");
}

TEST(Uninit, WavesShareLdsAndWorkgroupsShareNothing) {
  // Only the first workgroup writes, and each wave reads what the other has written.
  const auto found = findings_in(R"(
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc0 read
      ds_write_b32 v0, v0
      v_mov_b32 v4, 0
    read:
      s_barrier
      v_xor_b32 v1, 256, v0
      ds_read_b32 v3, v1
      global_store_dword v0, v3, s[8:9]
      global_store_dword v0, v4, s[8:9] offset:512)",
                                 {"gfx900"}, {.workgroups = 3, .waves = 2});
  ASSERT_EQ(found.size(), 2);
  for (const sim::Finding& finding : found) {
    EXPECT_EQ(finding.count, 4);
    EXPECT_EQ(finding.place.workgroup[0], 1);
  }
}

/// Each kernel has a bug that shows when `n` is 3, and not when it is 64.
constexpr std::string_view kBuggyKernels = R"(
    #define ID __builtin_amdgcn_workitem_id_x()
    #define BARRIER __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
                    __builtin_amdgcn_s_barrier(); \
                    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

    kernel void partial_tile(global float* out, int n) {
      local float tile[64];
      if (ID < n) tile[ID] = ID;
      BARRIER;
      out[ID] = 2 * tile[63 - ID] + 1;
    }

    kernel void uncleared_bins(global int* out, int n) {
      local int bins[64];
      if (ID < n) bins[ID] = 0;
      BARRIER;
      __atomic_fetch_add(&bins[ID / 2], 1, __ATOMIC_RELAXED);
      BARRIER;
      if (bins[ID] > 1) out[ID] = 1;
    }

    __attribute__((noinline)) void fill(private int* table, int n) {
      for (int i = 0; i < n; ++i) table[i] = i;
    }
    kernel void short_table(global int* out, int n) {
      int table[64];
      fill(table, n);
      out[table[ID]] = 1;
    })";

std::vector<sim::Finding> run_kernel(const sim::CodeObjects& objects, std::string_view name,
                                     int32_t n) {
  sim::Device device;
  const sim::Module module = device.load(objects.front());
  const auto bytes = std::as_bytes(std::span(&n, 1));
  sim::Launch launch{.block = {64, 1, 1},
                     .arguments = {sim::PointerArgument{device.memory().allocate(256, "out").base},
                                   sim::ValueArgument{{bytes.begin(), bytes.end()}}}};
  launch.set_grid({2, 1, 1});
  const auto kernel = std::ranges::find(module.code->kernels, name, &sim::Kernel::name);
  return findings_of(device.launch(module, *kernel, launch, {.threads = 1, .checks = kUninit}));
}

TEST(Uninit, FindsBugsInCompiledKernels) {
  struct Bug {
    std::string_view kernel;
    std::string_view rule;
    std::string_view origin;
  };
  constexpr Bug kBugs[] = {{"partial_tile", "unwritten-store", "LDS"},
                           {"uncleared_bins", "unwritten-exec", "LDS"},
                           {"short_table", "unwritten-address", "scratch"}};
  const std::pair<Gpu, const char*> builds[] = {{{"gfx700"}, "-O2"},      {{"gfx803"}, "-O2"},
                                                {{"gfx900"}, "-O0"},      {{"gfx942"}, "-O0"},
                                                {{"gfx1030", 32}, "-O2"}, {{"gfx1100", 64}, "-O2"},
                                                {{"gfx1201", 32}, "-O0"}, {{"gfx1250", 32}, "-O2"}};
  for (const auto& [gpu, level] : builds) {
    const sim::CodeObjects code = sim::read_code_file(compile_opencl(kBuggyKernels, gpu, {level}));
    for (const Bug& bug : kBugs) {
      SCOPED_TRACE(fmt::format("{} on {} at {}", bug.kernel, gpu.target, level));
      EXPECT_THAT(summaries(run_kernel(code, bug.kernel, 64)), IsEmpty());
      const std::vector<sim::Finding> found = run_kernel(code, bug.kernel, 3);
      ASSERT_FALSE(found.empty());
      EXPECT_EQ(found[0].rule, bug.rule);
      EXPECT_THAT(found[0].message, HasSubstr(bug.origin));
    }
  }
}

TEST(UninitAtomics, AnOrderedAddIsNoOr) {
  // Every bit of memory is unwritten, and every bit of the value is a known 1.
  const sim::uninit::UpdateWord inputs{.old = ~0U, .value = {~0U, 0}};
  const auto unwritten_after = [&](std::string_view operation) {
    return sim::uninit::unwritten_after(isa::operation_named(operation)->memory.update,
                                        {inputs, inputs}, 1);
  };
  EXPECT_EQ(unwritten_after("global_atomic_or_b64"), 0);
  EXPECT_EQ(unwritten_after("global_atomic_ordered_add_b64"), ~0U);
}

TEST(Padding, MayBeComputedOnlyInTheFourthPlaceOfCompiledHalves) {
  using namespace sim::uninit;
  const Origin origin{.kind = Origin::Kind::frame, .handling = Handling::computed};
  const StoredWord fourth{.shadow = {0xffff'0000, origin}, .address = 4, .lane_bytes = 8};
  const Pointee bytes{Pointee::Kind::bytes, 1};
  EXPECT_EQ(harm_of(fourth, bytes, true), Harm::undecided);
  EXPECT_EQ(harm_of(fourth, {Pointee::Kind::unknown}, true), Harm::undecided);
  EXPECT_EQ(harm_of(fourth, bytes, false), Harm::spoils);
  EXPECT_EQ(harm_of(fourth, {Pointee::Kind::messages}, true), Harm::spoils);
  EXPECT_EQ(harm_of(fourth, {Pointee::Kind::numbers, 2}, true), Harm::spoils);
  EXPECT_EQ(harm_of(fourth, {Pointee::Kind::quads, 2}, true), Harm::spoils);

  StoredWord second = fourth;
  second.address = 0;
  StoredWord third = fourth;
  third.shadow.unwritten = 0xffff;
  StoredWord from_lds = fourth;
  from_lds.shadow.origin.kind = Origin::Kind::lds;
  for (const StoredWord& word : {second, third, from_lds})
    EXPECT_EQ(harm_of(word, bytes, true), Harm::spoils);
}

}  // namespace
}  // namespace gfxsim::test
