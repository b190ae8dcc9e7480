// Which paths the checks follow. A load that is not waited for shows whether one was.

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/checks/counters/waitcnt.h"
#include "sim/loader/bare_kernel.h"
#include "sim/loader/code_file.h"
#include "sim/loader/input_file.h"
#include "tests/sim/checks/harness.h"
#include "tests/sim/checks/variations.h"

namespace gfxsim::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

const Gpu kVega{"gfx900"};
const std::string kLoad = "ds_read_b32 v1, v9\n";
const std::string kWait = "s_waitcnt lgkmcnt(0)\n";
const std::string kUse = "v_mov_b32 v2, v1\n";
const std::string kOddPair = ".long 0xbe850102\n";  // s_mov_b64 s[5:6], s[2:3]

std::string address_of(std::string_view label, unsigned pair) {
  return fmt::format(
      "s_getpc_b64 s[{1}:{2}]\n.L{0}{1}: s_add_u32 s{1}, s{1}, ({0} - .L{0}{1}) & 0xffffffff\n"
      "s_addc_u32 s{2}, s{2}, ({0} - .L{0}{1}) >> 32\n",
      label, pair, pair + 1);
}

std::vector<std::string> culprits(const std::vector<sim::Finding>& findings) {
  std::vector<std::string> texts;
  texts.reserve(findings.size());
  for (const sim::Finding& finding : findings) texts.push_back(finding.instruction);
  return texts;
}

sim::StaticResult check(const std::string& assembly, const Gpu& gpu = kVega) {
  return check_assembly(assembly, gpu, sim::CheckSet::statics());
}

void expect_only_the_use(const std::string& assembly) {
  const sim::StaticResult result = check(assembly);
  EXPECT_THAT(culprits(result.findings), ElementsAre("v_mov_b32_e32 v2, v1")) << assembly;
  EXPECT_THAT(result.incomplete, IsEmpty()) << assembly;
}

void expect_clean(const std::string& assembly) {
  const sim::StaticResult result = check(assembly);
  EXPECT_THAT(culprits(result.findings), IsEmpty()) << assembly;
  EXPECT_THAT(result.incomplete, IsEmpty()) << assembly;
}

TEST(EveryPath, FollowsBothWaysOfABranch) {
  expect_only_the_use(kLoad + "s_cbranch_scc1 join\n" + kWait + "join: " + kUse);
  expect_only_the_use(kLoad + "s_cbranch_scc1 other\n join: " + kUse +
                      "s_endpgm\n other: " + kWait + "s_branch join");
  expect_only_the_use("again: " + kUse + kLoad + "s_cbranch_scc1 again\n" + kWait);
}

TEST(EveryPath, LeavesDataAndDeadCodeAlone) {
  expect_clean("s_branch over\n" + kOddPair + ".long 0xffffffff\n over:");
  expect_clean("s_trap 2\n" + kOddPair);
  expect_clean("s_call_b64 s[4:5], quit\n" + kOddPair + "quit: s_endpgm");
}

TEST(EveryPath, FollowsALongJump) {
  expect_only_the_use(kLoad + address_of("far", 4) + "s_setpc_b64 s[4:5]\n" + kOddPair +
                      "far: " + kUse);
  const sim::StaticResult relative =
      check("ds_load_b32 v1, v9\n s_add_pc_i64 4\n s_endpgm\n" + kUse, {"gfx1250", 32});
  EXPECT_THAT(culprits(relative.findings), ElementsAre("v_mov_b32_e32 v2, v1"));
}

TEST(EveryPath, CarriesWhatIsPendingIntoAndOutOfACall) {
  const std::string call = address_of("f", 4) + "s_swappc_b64 s[30:31], s[4:5]\n";
  const std::string back = "s_setpc_b64 s[30:31]\n";
  expect_only_the_use(kLoad + call + "s_endpgm\n f: " + kUse + back);
  expect_only_the_use(call + kUse + "s_endpgm\n f: " + kLoad + back);
  expect_clean(kLoad + call + kUse + "s_endpgm\n f: " + kWait + back);
}

TEST(EveryPath, ReturnsOnlyToTheCallThatItCameFrom) {
  const std::string call = "s_call_b64 s[6:7], f\n";
  expect_clean(call + kUse + kLoad + call + kWait + "s_endpgm\n f: s_setpc_b64 s[6:7]");
}

TEST(EveryPath, ReturnsByASavedPcOnlyToWhereThatWasRead) {
  const std::string call = "s_getpc_b64 s[6:7]\n s_branch f\n";
  const std::string end =
      "s_endpgm\n f: s_add_u32 s6, s6, 4\n s_addc_u32 s7, s7, 0\n s_setpc_b64 s[6:7]";
  expect_clean(call + kUse + kLoad + call + kWait + end);
  expect_only_the_use(call + kLoad + call + kUse + end);
}

TEST(EveryPath, GivesTheFixThatServesEveryCall) {
  // One call needs vmcnt(0), and the other, which is further from what it has, only vmcnt(1).
  const std::string load = "global_load_dword v1, v0, s[0:1]\n";
  const std::string call = "s_call_b64 s[6:7], f\n";
  const std::string strict = load + "s_waitcnt vmcnt(1)\n" + call;
  const std::string loose = load + "global_load_dword v3, v0, s[0:1]\n" + call;
  const std::string rest = "s_endpgm\n f: " + kUse + "s_setpc_b64 s[6:7]";
  for (const std::string& calls : {strict + loose, loose + strict}) {
    const sim::StaticResult result = check(calls + rest);
    EXPECT_THAT(result.findings, ElementsAre(Field(&sim::Finding::fix, "s_waitcnt vmcnt(0)")));
  }
}

TEST(EveryPath, FindsAddressesThatWereSpilledToLanes) {
  const auto through_lanes = [](unsigned from, unsigned to) {
    return fmt::format(
        "v_writelane_b32 v8, s{0}, 0\n v_writelane_b32 v8, s{1}, 1\n s_mov_b64 s[{0}:{1}], 0\n"
        "v_readlane_b32 s{2}, v8, 0\n v_readlane_b32 s{3}, v8, 1\n",
        from, from + 1, to, to + 1);
  };
  expect_only_the_use(address_of("f", 4) + through_lanes(4, 6) + "s_swappc_b64 s[30:31], s[6:7]\n" +
                      kUse + "s_endpgm\n f: " + kLoad + through_lanes(30, 4) +
                      "s_setpc_b64 s[4:5]");
}

TEST(EveryPath, EndsOnRecursionAndOnCallsThatMultiply) {
  expect_only_the_use(
      "s_call_b64 s[6:7], f\n s_endpgm\n f: s_cbranch_scc1 base\n"
      "s_call_b64 s[6:7], f\n" +
      kUse + "base: " + kLoad + "s_setpc_b64 s[6:7]");
  std::string tree;  // inlined, it would have 2^40 leaves
  for (int level = 0; level < 40; ++level) {
    tree +=
        fmt::format("f{}: s_call_b64 s[6:7], f{}\n s_call_b64 s[6:7], f{}\n s_setpc_b64 s[6:7]\n",
                    level, level + 1, level + 1);
  }
  expect_only_the_use(kLoad + "s_call_b64 s[6:7], f0\n s_endpgm\n" + tree + "f40: " + kUse +
                      "s_setpc_b64 s[6:7]");
}

TEST(EveryPath, EndsOnARecursionThroughManyFunctions) {
  constexpr int kFunctions = 200;
  std::string ring;
  for (int i = 1; i < kFunctions; ++i) {
    ring +=
        fmt::format("f{}: s_call_b64 s[6:7], f{}\n s_setpc_b64 s[6:7]\n", i, (i + 1) % kFunctions);
  }
  expect_only_the_use("s_call_b64 s[6:7], f0\n s_endpgm\n" + ring +
                      "f0: s_sub_u32 s4, s4, 1\n s_cbranch_scc1 base\n s_call_b64 s[6:7], f1\n" +
                      kUse + "base: " + kLoad + "s_setpc_b64 s[6:7]");
}

TEST(EveryPath, GivesUpOnFunctionsThatEachHoldAllTheRest) {
  // Followed in full, these would hold half a million instructions.
  const sim::StaticResult result = check(".rept 1000\n s_call_b64 s[6:7], 0\n .endr");
  EXPECT_LT(result.instructions, 20'000);
  EXPECT_THAT(result.incomplete,
              testing::Contains(Field(&sim::Gap::reason, HasSubstr("same code"))));
}

TEST(EveryPath, RemembersOnlySoManySpills) {
  const auto after_filling = [](unsigned vgprs) {
    std::string text = address_of("far", 4);
    for (unsigned i = 0; i < 64 * vgprs; ++i) {
      text += fmt::format("v_writelane_b32 v{}, 0, {}\n", 10 + i / 64, i % 64);
    }
    return check(
        text + "v_writelane_b32 v8, s4, 0\n v_readlane_b32 s4, v8, 0\n s_setpc_b64 s[4:5]\n far:");
  };
  EXPECT_THAT(after_filling(15).incomplete, IsEmpty());
  EXPECT_THAT(after_filling(16).incomplete, testing::SizeIs(1));
}

TEST(EveryPath, KeepsNothingThatATakenBranchHasEnded) {
  const Gpu gpu{"gfx1250", 32};
  const sim::WaitcntCheck rules(isa::target_named(gpu.target), {});
  const auto after = [&](int64_t branch) {
    sim::WaitcntCheck::State state;
    std::vector<sim::Finding> findings;
    rules.advance(state, {0, first_instruction("global_store_b32 v0, v1, s[2:3]", gpu)}, findings);
    rules.advance(state, {branch, first_instruction("s_cbranch_scc1 0", gpu)}, findings);
    return state;
  };
  sim::WaitcntCheck::State met;
  EXPECT_FALSE(met.join(after(12), 100));
  EXPECT_TRUE(met.join(after(96), 100));  // which is not taken
}

TEST(EveryPath, CanBeCheckedWhileTheProgramExits) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has made no table yet
  static const auto count_findings = [] {
    constexpr std::array<uint32_t, 4> kWords{0x7e100500,               // v_readfirstlane_b32 s8, v0
                                             0xd2890004,               // v_readlane_b32 s4, v0, s8
                                             0x00001100, 0xbf810000};  // s_endpgm
    const sim::CodeObject code = sim::read_raw_code({.bytes = std::as_bytes(std::span(kWords))},
                                                    sim::TargetId::parse("gfx900"), true);
    return static_cast<int>(
        sim::check_kernel(code, code.kernels.front(), sim::CheckSet::statics()).findings.size());
  };
  EXPECT_EXIT(
      {
        std::atexit([] { std::_Exit(10 + count_findings()); });
        std::exit(count_findings());  // NOLINT(concurrency-mt-unsafe)
      },
      testing::ExitedWithCode(11), "");
}

TEST(EveryPath, SaysWhatItCouldNotFollow) {
  const auto gap = [](int64_t offset, const char* reason) {
    return ElementsAre(testing::AllOf(Field(&sim::Gap::offset, offset),
                                      Field(&sim::Gap::reason, HasSubstr(reason))));
  };
  EXPECT_THAT(check("s_nop 0\n s_setpc_b64 s[2:3]").incomplete, gap(4, "this jump is not known"));
  EXPECT_THAT(check_assembly("s_nop 0\n .long -1", kVega, {"waitcnt"}).incomplete,
              gap(4, "the word FFFFFFFF"));

  const sim::StaticResult call = check("s_swappc_b64 s[30:31], s[2:3]\n" + kLoad + kUse);
  EXPECT_THAT(call.incomplete, gap(0, "this call is not known"));
  EXPECT_THAT(culprits(call.findings), ElementsAre("v_mov_b32_e32 v2, v1"));
}

std::vector<std::string> found_in(const std::string& assembly, const Gpu& gpu = kVega) {
  return summaries(check(assembly, gpu).findings);
}

TEST(EveryPath, FindsIllegalWordsAndGoesOnAfterThem) {
  EXPECT_THAT(found_in(".long -1, -1, -1\n" + kOddPair),
              ElementsAre("illegal-instruction@0", "sgpr-alignment@12"));
  EXPECT_THAT(found_in("s_nop 0\n .long 0", {"gfx1030", 32}), ElementsAre("illegal-instruction@4"));
  // An unknown VOP3 opcode has a second word, which alone would break a rule.
  EXPECT_THAT(found_in(".long 0xd37f0000\n" + kOddPair), ElementsAre("illegal-instruction@0"));
  // The word may have been meant as a wait.
  EXPECT_THAT(found_in(kLoad + ".long 0xbfff0000\n" + kUse), ElementsAre("illegal-instruction@8"));
  EXPECT_THAT(found_in(".long -1\n" + kLoad + kUse), testing::SizeIs(2));
  expect_clean("s_call_b64 s[4:5], quit\n .long -1\n quit: s_endpgm");
}

TEST(EveryPath, FindsWaysOutOfTheCode) {
  for (const char* way : {"s_branch 100", "s_cbranch_scc1 -100", "s_call_b64 s[4:5], 100"}) {
    EXPECT_THAT(found_in("s_nop 0\n" + std::string(way)), ElementsAre("leaves-code@4")) << way;
  }
  EXPECT_THAT(found_in("v_nop\n s_nop 0\n s_code_end", {"gfx1030", 32}),
              ElementsAre("leaves-code@0"));
  const auto last_calls = [](const std::string& function) {
    return found_in("s_branch 1\n f: " + function + "\n s_call_b64 s[4:5], f\n s_code_end",
                    {"gfx1030", 32});
  };
  EXPECT_THAT(last_calls("s_setpc_b64 s[4:5]"), ElementsAre("leaves-code@8"));
  EXPECT_THAT(last_calls("s_endpgm"), IsEmpty());
}

TEST(EveryPath, ReachesCompiledFunctionsThroughTheGotAndThroughPointers) {
  constexpr std::string_view kSource = R"(
    #pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
    #define BROKEN(name, visibility_) __attribute__((noinline, visibility(visibility_))) \
      void name(void) { __asm volatile(".long 0xbe850102"); }
    BROKEN(near, "hidden") BROKEN(far, "default") BROKEN(pointed, "hidden") BROKEN(unused, "hidden")
    kernel void k(global ulong* p) { near(); far(); p[0] = (ulong)pointed; }
  )";
  for (const char* level : {"-O0", "-O2"}) {
    const sim::CodeObject code =
        sim::read_code_object(sim::InputFile(compile_opencl(kSource, kVega, {level})).map());
    const sim::Kernel& kernel = code.kernels.front();
    const sim::StaticResult result = sim::check_kernel(code, kernel, sim::CheckSet::statics());
    std::vector<std::string_view> functions;
    functions.reserve(result.findings.size());
    for (const sim::Finding& finding : result.findings) {
      functions.push_back(code.function_at(kernel.entry + finding.place.offset)->name);
    }
    EXPECT_THAT(functions, ElementsAre("near", "far", "pointed")) << level;
    EXPECT_THAT(result.incomplete, IsEmpty()) << level;
  }
}

TEST(ExecutedPath, JudgesOnlyThePathThatAWaveTakes) {
  const auto run = [](int scc) {
    return run_assembly(fmt::format("v_mov_b32 v9, 0\n s_cmp_eq_u32 {}, 1\n", scc) + kLoad +
                            "s_cbranch_scc1 join\n" + kWait + "join: " + kUse,
                        kVega, {"waitcnt"});
  };
  EXPECT_THAT(run(0).findings, IsEmpty());
  EXPECT_THAT(culprits(run(1).findings), ElementsAre("v_mov_b32_e32 v2, v1"));
}

TEST(ExecutedPath, CountsEveryRepeatAndNamesTheFirstActiveLane) {
  const sim::LaunchResult result =
      run_assembly("v_mov_b32 v9, 0\n s_mov_b32 s4, 5\n s_mov_b64 exec, 8\n again: " + kUse +
                       kLoad + "s_sub_u32 s4, s4, 1\n s_cmp_lg_u32 s4, 0\n s_cbranch_scc1 again",
                   kVega, {"waitcnt"}, {.workgroups = 3, .waves = 2});
  ASSERT_EQ(result.findings.size(), 1);
  EXPECT_EQ(result.findings[0].count, 4 * 3 * 2);  // the first round has nothing pending
  EXPECT_EQ(result.findings[0].place.lane, 3);
  EXPECT_EQ(result.findings[0].producer.value_or(sim::Producer{}).instruction,
            "ds_read_b32 v1, v9");
}

}  // namespace
}  // namespace gfxsim::test
