// What needs several waves: barriers of each kind, clusters, and the global data share.

#include <algorithm>
#include <cstring>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/runtime/execution.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

using testing::ElementsAre;

struct Launched {
  std::vector<uint32_t> words;
  std::optional<sim::Fault> fault;
};

/// Runs wave32 code that finds a zeroed buffer in s[0:1], with one lane active.
Launched launch_on(const char* target, const std::string& program, sim::Dispatch dispatch,
                   unsigned words, unsigned threads) {
  std::string error;
  const auto code = assemble_program("s_mov_b32 exec_lo, 1\n" + program, {target, 32}, &error);
  if (!code) throw std::runtime_error(error);

  sim::Memory memory;
  const uint64_t size = 4 * code->size();
  const sim::Region& text =
      memory.allocate_reserved({.base = memory.reserve(size), .size = size, .executable = true});
  std::memcpy(text.host, code->data(), size);
  const sim::Region& buffer = memory.allocate(4 * words, "the buffer");
  dispatch.target = &isa::target_named(target);
  dispatch.descriptor = {.named_barriers = 4,
                         .wave_size = 32,
                         .vgpr_count = 16,
                         .kernarg_pointer = true,
                         .user_sgpr_count = 2,
                         .workgroup_id = {true, true, true}};
  dispatch.entry = text.base;
  dispatch.kernarg = buffer.base;

  Launched outcome{std::vector<uint32_t>(words),
                   sim::run_dispatch(dispatch, memory, {.threads = threads}).fault};
  std::memcpy(outcome.words.data(), buffer.host, buffer.size);
  return outcome;
}

/// On gfx1250, with the wave's index in s2.
Launched launch(const std::string& program, const sim::Dispatch& dispatch, unsigned words,
                unsigned threads = 1) {
  return launch_on("gfx1250", "s_bfe_u32 s2, ttmp8, 0x50019\n" + program, dispatch, words, threads);
}

sim::Dispatch waves(uint32_t count) {
  return {.work_items = {32 * count, 1, 1}, .block = {32 * count, 1, 1}};
}

/// Stores the scalar `value` in the word whose index is the scalar `index`.
std::string store(const std::string& index, const std::string& value) {
  return "v_lshlrev_b32 v1, 2, " + index + "\n v_mov_b32 v2, " + value +
         "\n global_store_b32 v1, v2, s[0:1]\n";
}

TEST(Waves, OneThatSpinsOnLdsSoonLetsTheOtherRun) {
  sim::Dispatch dispatch = waves(2);
  dispatch.lds_bytes = 4;
  const Launched outcome = launch(R"(
      v_mov_b32 v3, 0
      s_mov_b32 s3, 0
      v_mov_b32 v4, s2
      ds_store_b32 v3, v4
    spin:
      ds_load_b32 v4, v3
      s_add_u32 s3, s3, 1
      v_cmp_eq_u32 vcc_lo, 0, v4
      s_cbranch_vccnz spin
  )" + store("s2", "s3"),
                                  dispatch, 2);
  EXPECT_THAT(outcome.words, ElementsAre(testing::Lt(1000), 1));
}

TEST(Barriers, OnlyTheFirstWaveToSignalIsToldSo) {
  const Launched outcome =
      launch("s_barrier_signal_isfirst -1\n s_cselect_b32 s3, 1, 0\n s_barrier_wait -1\n" +
                 store("s2", "s3"),
             waves(3), 3);
  EXPECT_EQ(std::ranges::count(outcome.words, 1), 1);
}

TEST(Barriers, StateHasTheSignalsTheMembersAndTheAllocation) {
  const Launched outcome = launch(
      "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 others\n s_barrier_signal -1\n s_get_barrier_state s3, "
      "-1\n" +
          store("0", "s3") + "others:",
      waves(3), 1);
  EXPECT_THAT(outcome.words, ElementsAre(0x0101'0031));
}

TEST(Barriers, WaitingWithoutSignallingIsADeadlock) {
  const Launched outcome = launch("s_barrier_wait -1", waves(2), 1);
  ASSERT_TRUE(outcome.fault);
  EXPECT_EQ(outcome.fault->kind, sim::FaultKind::deadlock);
  EXPECT_EQ(outcome.fault->instruction, "s_barrier_wait 0xffff");
}

// Wave 0 reads what wave 2 writes. Wave 1 is no member, and waits for both at the workgroup's
// barrier.
TEST(Barriers, ANamedOneHoldsOnlyItsMembers) {
  const Launched outcome = launch(R"(
      s_cmp_eq_u32 s2, 1
      s_cbranch_scc1 together
      s_barrier_join 3
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc1 meet
      )" + store("0", "42") + R"(
    meet:
      s_mov_b32 m0, 0x20003
      s_barrier_signal m0
      s_barrier_wait 1
      s_load_b32 s3, s[0:1], 0
      s_barrier_leave
      s_addc_u32 s3, s3, 0
      s_add_u32 s4, s2, 1
      )" + store("s4", "s3") + R"(
    together:
      s_barrier_signal -1
      s_barrier_wait -1)",
                                  waves(3), 4);
  EXPECT_FALSE(outcome.fault);
  EXPECT_THAT(outcome.words,
              testing::AnyOf(ElementsAre(42, 43, 0, 42), ElementsAre(42, 42, 0, 43)));
}

TEST(Barriers, InitSetsTheMembersAndForgetsSignals) {
  const Launched outcome = launch(
      "s_mov_b32 m0, 0x50002\n s_barrier_signal m0\n s_mov_b32 m0, 0x70002\n s_barrier_init m0\n "
      "s_get_barrier_state s3, 2\n" +
          store("s2", "s3"),
      waves(2), 2);
  EXPECT_THAT(outcome.words, ElementsAre(0x0100'0071, 0x0100'0071));
}

TEST(Clusters, AWorkgroupLearnsItsPlaceFromTtmp6) {
  // The word's index is 4 * the cluster's X + the flat index within the cluster.
  const Launched outcome =
      launch("s_getreg_b32 s3, hwreg(HW_REG_IB_STS2, 21, 4)\n s_lshl2_add_u32 s3, ttmp9, s3\n" +
                 store("s3", "ttmp6"),
             {.work_items = {128, 2, 1}, .block = {32, 1, 1}, .cluster = {2, 2, 1}}, 8);
  EXPECT_THAT(outcome.words, ElementsAre(0x3011000, 0x3011001, 0x3011010, 0x3011011, 0x3011000,
                                         0x3011001, 0x3011010, 0x3011011));
}

TEST(Clusters, TheBarrierOrdersWorkgroupsOnAnyNumberOfThreads) {
  // Each of four writes its word, and after the barrier copies its neighbour's.
  const std::string program = "s_and_b32 s3, ttmp6, 15\n s_add_u32 s4, s3, 10\n" +
                              store("s3", "s4") + R"(
      s_barrier_signal -3
      s_barrier_wait -3
      s_xor_b32 s5, s3, 3
      s_lshl_b32 s5, s5, 2
      s_load_b32 s5, s[0:1], s5
      s_add_u32 s3, s3, 4
      )" + store("s3", "s5");
  for (const unsigned threads : {1, 2}) {
    const Launched outcome =
        launch(program, {.work_items = {128, 1, 1}, .block = {32, 1, 1}, .cluster = {4, 1, 1}}, 8,
               threads);
    EXPECT_THAT(outcome.words, ElementsAre(10, 11, 12, 13, 13, 12, 11, 10));
  }
}

// Each of two workgroups keeps filling one line with a value, and counts the mixtures that it
// reads.
TEST(CooperativeAtomics, NeverShowPartOfALine) {
  const std::string program = R"(
      s_mov_b32 exec_lo, -1
      v_lshlrev_b32 v0, 2, v0
      s_mov_b32 s3, ttmp9
      s_mov_b32 s5, 0
    again:
      v_mov_b32 v1, s3
      global_store_b32 v0, v1, s[0:1] scope:SCOPE_DEV
      global_load_b32 v1, v0, s[0:1] scope:SCOPE_DEV
      v_readfirstlane_b32 s4, v1
      v_cmp_ne_u32 vcc_lo, s4, v1
      s_cmp_lg_u32 vcc_lo, 0
      s_addc_u32 s5, s5, 0
      s_add_u32 s3, s3, 2
      s_cmp_lt_u32 s3, 40000
      s_cbranch_scc1 again
      s_add_u32 s3, ttmp9, 32
      )" + store("s3", "s5");
  const Launched outcome = launch(program, {.work_items = {64, 1, 1}, .block = {32, 1, 1}}, 34, 2);
  EXPECT_GE(outcome.words[0], 39998);
  EXPECT_EQ(outcome.words[32] + outcome.words[33], 0);
}

/// Runs two workgroups of two waves on gfx1100, with each wave's place in the launch in s2.
/// Each leaves `v3` in its word of the result.
std::vector<uint32_t> results_of_four_waves(const std::string& program, unsigned threads) {
  const Launched outcome = launch_on("gfx1100", R"(
      v_readfirstlane_b32 s3, v0
      s_lshr_b32 s3, s3, 5
      s_lshl1_add_u32 s2, s2, s3
      s_mov_b32 m0, 64
      v_mov_b32 v0, 0
      v_mov_b32 v1, 1
      )" + program + store("s2", "v3"),
                                     {.work_items = {128, 1, 1}, .block = {64, 1, 1}}, 4, threads);
  EXPECT_FALSE(outcome.fault);
  return outcome.words;
}

class GlobalShare : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Threads, GlobalShare, testing::Values(1, 2));

// The last wave sets the barrier up, and a semaphore holds the others until it has.
TEST_P(GlobalShare, ABarrierHoldsEveryWaveEachTime) {
  const std::string program = R"(
      v_mov_b32 v2, 3
      s_cmp_eq_u32 s2, 3
      s_cbranch_scc0 others
      ds_gws_init v2 gds
      ds_gws_sema_br v2 offset:1 gds
      s_branch count
    others:
      ds_gws_sema_p offset:1 gds
    count:
      ds_add_u32 v0, v1 gds
      ds_gws_barrier v2 gds
      ds_load_b32 v3, v0 gds
      ds_gws_barrier v2 gds
      ds_add_u32 v0, v3 gds
      ds_gws_barrier v2 gds
      ds_load_b32 v3, v0 gds
      )";
  EXPECT_THAT(results_of_four_waves(program, GetParam()), ElementsAre(20, 20, 20, 20));
}

// Wave 0 releases whoever waits until all three have got through.
TEST_P(GlobalShare, ASemaphoreCanReleaseAllThatWait) {
  const std::string program = R"(
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc1 release
      ds_gws_sema_p gds
      ds_add_u32 v0, v1 gds
      v_mov_b32 v3, 1
      s_branch done
    release:
      ds_gws_sema_release_all gds
      ds_load_b32 v3, v0 gds
      v_cmp_eq_u32 vcc_lo, 3, v3
      s_cbranch_vccz release
    done:
      )";
  EXPECT_THAT(results_of_four_waves(program, GetParam()), ElementsAre(3, 1, 1, 1));
}

// Wave 0 comes last, since it waits for the three others to start.
TEST_P(GlobalShare, CountsInTheOrderOfTheLaunch) {
  const std::string program = R"(
      ds_add_u32 v0, v1 gds
      s_cmp_eq_u32 s2, 0
      s_cbranch_scc0 count
    dawdle:
      ds_load_b32 v3, v0 gds
      v_cmp_eq_u32 vcc_lo, 4, v3
      s_cbranch_vccz dawdle
    count:
      v_add_nc_u32 v1, s2, v1
      ds_ordered_count v2, v1 offset:0x100 gds
      ds_ordered_count v3, v2 offset:0x304 gds
      v_mad_u32_u24 v3, v3, 10, v2
      )";
  EXPECT_THAT(results_of_four_waves(program, GetParam()), ElementsAre(0, 1, 13, 46));
}

}  // namespace
}  // namespace gfxsim::test
