// Branches that repeat a condition, and the branches that lead to a finding.

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/sim/checks/harness.h"

namespace gfxsim::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

const Gpu kCdna3{"gfx942"};

std::vector<sim::Finding> findings_in(const std::string& assembly, const Gpu& gpu = kCdna3) {
  return check_assembly(assembly, gpu, sim::parse_checks("operands,waitcnt")).findings;
}

/// Code that ends in a branch without its label. The first may skip a load, and the second its
/// wait.
struct Skips {
  const char* load;
  const char* wait;
  Gpu gpu = kCdna3;

  std::vector<sim::Finding> findings() const {
    return findings_in(fmt::format("{} loaded\n global_load_dword v1, v0, s[0:1]\n loaded:\n"
                                   "{} waited\n s_waitcnt vmcnt(0)\n waited: v_mov_b32 v2, v1",
                                   load, wait),
                       gpu);
  }
};

constexpr const char* kIfZero = "s_cmp_eq_u32 s2, 0\n s_cbranch_scc1";
constexpr const char* kSavesMask =
    "s_cmp_eq_u32 s2, 0\n s_cselect_b64 s[4:5], -1, 0\n s_load_dword s2, s[0:1], 0\n"
    "s_waitcnt lgkmcnt(0)\n s_cbranch_scc1";

const Skips kSkippedOnlyTogether[] = {
    {kIfZero, kIfZero},
    {kIfZero, "s_cbranch_scc1"},
    {kIfZero, "s_cmp_lg_u32 s2, 0\n s_cbranch_scc0"},
    {kIfZero, "s_cmpk_eq_i32 s2, 0\n s_cbranch_scc1"},
    {kIfZero, "s_cmp_lt_u32 s2, 1\n s_cbranch_scc1"},
    {kIfZero, "s_mov_b32 s3, s2\n s_mov_b32 s2, 7\n s_cmp_eq_u32 0, s3\n s_cbranch_scc1"},
    {kIfZero, "v_cmp_eq_u32 vcc, s2, 0\n s_cbranch_vccnz"},
    {kIfZero, "v_mov_b32 v3, s2\n v_cmp_ne_u32 vcc, 0, v3\n s_cbranch_vccz"},
    {"s_cmp_lt_i32 s2, 4\n s_cbranch_scc1", "s_cmp_eq_i32 s2, -3\n s_cbranch_scc1"},
    {"s_cmp_lt_i32 s2, s3\n s_cbranch_scc1", "s_cmp_le_i32 s3, s2\n s_cbranch_scc0"},
    {"s_bitcmp1_b32 s2, 3\n s_cbranch_scc1", "s_and_b32 s3, s2, 8\n s_cbranch_scc1"},
    {"s_cbranch_vccz", "s_cbranch_vccz"},
    {"s_cbranch_execz", "s_cbranch_execz"},
    {"s_and_b64 vcc, exec, s[4:5]\n s_cbranch_vccz",
     "s_and_b64 vcc, s[4:5], exec\n s_cbranch_vccz"},
    {"s_add_u32 s2, s2, s3\n s_cselect_b32 s4, 1, 0\n s_cbranch_scc1",
     "s_add_u32 s2, s2, s3\n s_bitcmp1_b32 s4, 0\n s_cbranch_scc1"},
    {kSavesMask, "s_cmp_lg_u64 s[4:5], 0\n s_cbranch_scc1"},
    {kSavesMask, "s_andn2_b64 vcc, exec, s[4:5]\n s_cbranch_vccz"},
    {kSavesMask, "s_xor_b64 s[6:7], s[4:5], -1\n s_and_b64 vcc, exec, s[6:7]\n s_cbranch_vccz"},
    {kSavesMask,
     "v_cndmask_b32 v3, 0, 1, s[4:5]\n v_cmp_ne_u32 s[6:7], 1, v3\n"
     "s_and_b64 vcc, exec, s[6:7]\n s_cbranch_vccz"},
    {kSavesMask,
     "s_and_saveexec_b64 s[6:7], vcc\n s_or_b64 exec, exec, s[6:7]\n"
     "s_andn2_b64 vcc, exec, s[4:5]\n s_cbranch_vccz"},
    {"s_mov_b32 s4, 0\n s_cbranch_vccz 1\n s_mov_b32 s4, 1\n s_cbranch_vccz",
     "s_cmp_eq_u32 s4, 0\n s_cbranch_scc1"},
    {"s_cmp_lt_f32 s2, s3\n s_cbranch_scc1",
     "s_cmp_ngt_f32 s3, s2\n s_cbranch_scc0",
     {"gfx1151", 32}},
};

const Skips kWaitMayBeSkippedAlone[] = {
    {kIfZero, "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0"},
    {kIfZero, "s_cmp_eq_u32 s3, 0\n s_cbranch_scc1"},
    {kIfZero, "s_cmp_lt_i32 s2, 1\n s_cbranch_scc1"},
    {kIfZero, "s_add_u32 s2, s2, 1\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1"},
    {kIfZero, "s_movreld_b32 s0, s9\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1"},
    {kIfZero, "v_readfirstlane_b32 s2, v0\n s_cmp_eq_u32 s2, 0\n s_cbranch_scc1"},
    {kIfZero, "s_lshl_b32 s3, s3, 1\n s_cbranch_scc1"},
    {kIfZero, "v_cmpx_eq_u32 vcc, 0, v0\n v_cmp_ne_u32 vcc, s2, 0\n s_cbranch_vccz"},
    {kIfZero, "v_mov_b32 v3, s2\n s_mov_b64 exec, -1\n v_cmp_eq_u32 vcc, 0, v3\n s_cbranch_vccnz"},
    {"s_cmp_lt_i32 s2, s3\n s_cbranch_scc1", "s_cmp_lt_u32 s2, s3\n s_cbranch_scc1"},
    {"s_and_b64 vcc, exec, s[4:5]\n s_cbranch_vccz",
     "s_andn2_b64 vcc, exec, s[4:5]\n s_cbranch_vccnz"},
    {"s_cbranch_vccz", "s_mov_b32 vcc_hi, s4\n s_cbranch_vccz"},
    {"s_cmp_lt_f32 s2, s3\n s_cbranch_scc1",
     "s_cmp_ge_f32 s2, s3\n s_cbranch_scc0",
     {"gfx1151", 32}},
};

TEST(RepeatedConditions, RuleOutPathsThatContradictThem) {
  for (const Skips& skips : kSkippedOnlyTogether)
    EXPECT_THAT(summaries(skips.findings()), IsEmpty()) << skips.load << "\n" << skips.wait;
}

TEST(RepeatedConditions, LeaveThePathsThatTheyAllow) {
  for (const Skips& skips : kWaitMayBeSkippedAlone)
    EXPECT_THAT(skips.findings(), SizeIs(1)) << skips.load << "\n" << skips.wait;
}

TEST(RepeatedConditions, DoNotOutliveAChangeInALoop) {
  const std::string loop = R"(
    again:
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc0 load
      v_mov_b32 v2, v1
      s_branch next
    load:
      global_load_dword v1, v0, s[0:1]
    next:
  )";
  EXPECT_THAT(findings_in(loop + "s_cbranch_vccz again"), IsEmpty());
  EXPECT_THAT(findings_in(loop + "s_sub_u32 s2, s2, 1\n s_cbranch_vccz again"), SizeIs(1));
}

TEST(RepeatedConditions, KeepAWaveOutOfData) {
  EXPECT_THAT(findings_in("s_cbranch_scc0 end\n s_cbranch_scc1 end\n .long 0xffffffff\n end:"),
              IsEmpty());
}

/// Each of these loads under a condition of its own, and later waits and reads under the same.
std::string independent_loads(unsigned count, unsigned round = 0) {
  std::string loads;
  std::string uses;
  for (unsigned i = 0; i < count; ++i) {
    const std::string skip =
        fmt::format("s_bitcmp1_b32 s{}, {}\n s_cbranch_scc1 ", 4 + i / 32, i % 32);
    loads += fmt::format("{}2\n global_load_dword v{}, v0, s[0:1]\n", skip, 10 + i);
    uses += fmt::format("{}1\n s_waitcnt vmcnt(0)\n v_mov_b32 v2, v{}\n", skip, 10 + i);
  }
  return fmt::format("{}{}s_add_u32 s4, s4, {}\n", loads, uses, round);
}

TEST(RepeatedConditions, AreFollowedThroughAnyNumberOfStages) {
  std::string stages;
  for (unsigned round = 0; round < 100; ++round) stages += independent_loads(4, round);
  EXPECT_THAT(summaries(findings_in(stages)), IsEmpty());
}

TEST(RepeatedConditions, ThatAreTooManyAtOnceStillHideNothing) {
  // There are 2^60 ways through these.
  const std::vector<sim::Finding> found =
      findings_in("ds_read_b32 v1, v0\n" + independent_loads(60) + "v_mov_b32 v2, v1");
  ASSERT_FALSE(found.empty());
  EXPECT_EQ(found.back().rule, "lds-load");
}

/// Branches on a few registers that differ between workgroups. Each of its blocks has an illegal
/// operand, which shows whether a check came there.
class RandomBranches {
 public:
  static constexpr unsigned kBlocks = 14;

  explicit RandomBranches(unsigned seed) : random_(seed) {}

  std::string program() {
    std::string text =
        "s_bfe_i32 s4, s2, 0x20000\n s_bfe_i32 s5, s2, 0x20002\n s_bfe_u32 s6, s2, 0x10004\n"
        "s_bfe_i32 s7, s2, 0x10005\n s_mov_b32 s20, 0\n v_mov_b32 v1, v0\n block0:\n";
    for (unsigned block = 1; block <= kBlocks; ++block) {
      for (unsigned left = below(4); left > 0; --left) text += instruction() + "\n";
      text += fmt::format("s_cbranch_{} block{}\n .long 0xbe9f0102\n block{}:\n",
                          one_of({"scc0", "scc1", "scc0", "scc1", "vccz", "vccnz", "execz"}),
                          std::min(block + below(2), kBlocks), block);
    }
    return text +
           fmt::format("s_add_u32 s20, s20, 1\n s_cmp_lt_u32 s20, 3\n s_cbranch_scc1 block{}",
                       below(kBlocks));
  }

 private:
  unsigned below(unsigned end) { return random_() % end; }
  std::string one_of(const std::vector<std::string>& texts) { return texts[below(texts.size())]; }
  std::string sgpr() { return one_of({"s4", "s5", "s6", "s7"}); }
  std::string number() { return one_of({"0", "0", "1", "-1", "2"}); }
  std::string word() { return below(2) != 0 ? sgpr() : number(); }
  std::string pair() { return one_of({"s[4:5]", "s[6:7]", "vcc", "vcc", "exec"}); }
  std::string mask() { return below(3) != 0 ? pair() : one_of({"0", "-1"}); }
  std::string order() { return one_of({"eq", "lt", "le", "gt", "ge"}) + one_of({"_i32", "_u32"}); }
  std::string logic() { return one_of({"and", "andn2", "or", "xor", "orn2", "nand"}); }

  std::string instruction() {
    return one_of({
        fmt::format("s_cmp_{} {}, {}", order(), sgpr(), word()),
        fmt::format("s_cmp_{} {}, {}", order(), word(), sgpr()),
        fmt::format("s_cmp_lg_u64 {}, {}", pair(), mask()),
        fmt::format("s_cmpk_{} {}, {}", order(), sgpr(), one_of({"0", "1", "0xffff"})),
        fmt::format("s_bitcmp{}_b32 {}, {}", below(2), sgpr(), word()),
        fmt::format("s_cselect_b32 {}, {}, {}", sgpr(), word(), word()),
        fmt::format("s_cselect_b64 {}, {}, {}", pair(), mask(), mask()),
        fmt::format("s_{}_b32 {}, {}", one_of({"mov", "not", "cmov"}), sgpr(), word()),
        fmt::format("s_movk_i32 {}, {}", sgpr(), one_of({"0", "0xffff"})),
        fmt::format("s_mov_b64 {}, {}", pair(), mask()),
        fmt::format("s_{}_b32 {}, {}, {}", logic(), sgpr(), word(), word()),
        fmt::format("s_{}_b64 {}, {}, {}", logic(), pair(), mask(), mask()),
        fmt::format("s_{}_saveexec_b64 s[6:7], {}", logic(), mask()),
        fmt::format("s_add_u32 {}, {}, 1", sgpr(), sgpr()),
        fmt::format("v_mov_b32 v1, {}", word()),
        fmt::format("v_cndmask_b32 v1, {}, {}, {}", number(), number(), pair()),
        fmt::format("v_cmp_{} vcc, {}, {}", order(), word(), one_of({"v1", "0"})),
    });
  }

  std::mt19937 random_;
};

TEST(RepeatedConditions, NeverRuleOutWhatAWaveDoes) {
  constexpr unsigned kPrograms = 400;
  const sim::CheckSet checks = sim::parse_checks("operands");
  size_t ruled_out = 0;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    const std::string program = RandomBranches(seed).program();
    const sim::LaunchResult run = run_assembly(program, kCdna3, checks, {.workgroups = 64});
    ASSERT_FALSE(run.fault) << program;
    const auto possible = summaries(check_assembly(program, kCdna3, checks).findings);
    ASSERT_THAT(summaries(run.findings), testing::IsSubsetOf(possible)) << program;
    ruled_out += RandomBranches::kBlocks - possible.size();
  }
  EXPECT_GT(ruled_out, kPrograms);
}

std::vector<std::string> branches_of(const sim::Finding& finding) {
  std::vector<std::string> all;
  all.reserve(finding.branches.size());
  for (const auto& [offset, instruction, is_taken] : finding.branches)
    all.push_back(fmt::format("{} {}: {}", offset, instruction, is_taken ? "taken" : "not taken"));
  return all;
}

TEST(BranchesToAFinding, AreThoseOfThePathThatBreaksTheRule) {
  const std::vector<sim::Finding> found = findings_in(R"(
      s_cbranch_vccz end
      global_load_dword v1, v0, s[0:1]
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc1 1
      s_waitcnt vmcnt(0)
      s_cmp_eq_u32 s3, 0
      s_cbranch_scc1 wait
    use:
      v_mov_b32 v2, v1
      s_endpgm
    wait:
      s_waitcnt vmcnt(0)
      s_branch use
    end:)");
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_THAT(branches_of(found[0]),
              ElementsAre("0 s_cbranch_vccz 11: not taken", "16 s_cbranch_scc1 1: taken",
                          "28 s_cbranch_scc1 2: not taken"));
}

TEST(BranchesToAFinding, GoRoundALoopIfThatTakesIt) {
  const std::vector<sim::Finding> found =
      findings_in("again: v_mov_b32 v2, v1\n ds_read_b32 v1, v0\n s_cbranch_vccz again");
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_THAT(branches_of(found[0]), ElementsAre("12 s_cbranch_vccz 65532: taken"));
}

TEST(BranchesToAFinding, LeadToIllegalOperandsAndWordsToo) {
  const std::vector<sim::Finding> found =
      findings_in("s_cbranch_vccz 2\n .long 0xbe850102\n s_endpgm\n .long 0xffffffff");
  ASSERT_THAT(found, SizeIs(2));
  EXPECT_THAT(branches_of(found[0]), ElementsAre("0 s_cbranch_vccz 2: not taken"));
  EXPECT_THAT(branches_of(found[1]), ElementsAre("0 s_cbranch_vccz 2: taken"));
}

}  // namespace
}  // namespace gfxsim::test
