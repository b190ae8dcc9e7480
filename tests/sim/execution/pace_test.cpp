// The waves of a workgroup keep in step, so a wide race comes out as it does on hardware.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/sim/execution/raw_launch.h"

namespace gfxsim::test {
namespace {

using testing::Each;

constexpr unsigned kWaves = 4;

/// Each stores v2 in one word that all waves share, or loads it into v3. v1 is 0.
struct SharedWord {
  const char* store;
  const char* load;
};
constexpr SharedWord kInLds{"ds_write_b32 v1, v2", "ds_read_b32 v3, v1"};
constexpr SharedWord kInMemory{"global_store_dword v1, v2, s[0:1] offset:1024",
                               "global_load_dword v3, v1, s[0:1] offset:1024"};

std::string straight(unsigned instructions) {
  return fmt::format(".rept {}\n v_nop\n .endr\n", instructions);
}

std::string looped(unsigned rounds, const std::string& body = "") {
  return fmt::format("s_mov_b32 s4, {}\n 1: {}\n s_sub_u32 s4, s4, 1\n s_cbranch_scc0 1b\n", rounds,
                     body);
}

/// What each work-item ends with in v3.
RawLaunch::Outcome run_waves(const std::string& program, sim::Engine engine,
                             sim::CheckSet checks = {}) {
  RawLaunch launch{.waves = kWaves, .words = std::vector<uint32_t>(64 * kWaves + 1)};
  launch.options = {.engine = engine, .checks = checks};
  auto outcome =
      launch.run("v_readfirstlane_b32 s2, v0\n v_mov_b32 v1, 0\n v_mov_b32 v2, 1\n" + program +
                 "\n v_lshlrev_b32 v0, 2, v0\n global_store_dword v0, v3, s[0:1]");
  EXPECT_FALSE(outcome.fault);
  outcome.words.pop_back();
  return outcome;
}

TEST(Pace, ALateStoreComesAfterEveryWavesEarlyLoad) {
  for (const sim::Engine engine : engines()) {
    for (const SharedWord& word : {kInLds, kInMemory}) {
      for (const std::string& gap : {straight(130), straight(2000), looped(70)}) {
        for (const unsigned lead : {0, 37, 100}) {
          const std::string program = straight(lead) + word.load + "\n" + gap + word.store;
          EXPECT_THAT(run_waves(program, engine).words, Each(0))
              << test::name_of(engine) << program;
        }
      }
    }
  }
}

TEST(Pace, ALateLoadComesAfterTheLastWavesEarlyStore) {
  for (const sim::Engine engine : engines()) {
    for (const SharedWord& word : {kInLds, kInMemory}) {
      const std::string program =
          fmt::format("s_cmp_eq_u32 s2, 192\n s_cbranch_scc0 2f\n {}\n {}\n 2: {}\n {}",
                      straight(300), word.store, looped(400), word.load);
      // The last wave stores after 300 instructions, and the others load after 800.
      EXPECT_THAT(run_waves(program, engine).words, Each(1)) << test::name_of(engine);
    }
  }
}

// The first wave does more than the rest, which must not count against it after the barrier. The
// kernel is several time slices long, and the other waves' slices end first.
TEST(Pace, HoldsAfterEveryBarrierOfALongKernel) {
  const std::string round = fmt::format(
      "s_cmp_eq_u32 s2, 0\n s_cbranch_scc0 2f\n {} 2: s_barrier\n"
      "ds_read_b32 v4, v1\n v_add_u32 v3, v3, v4\n {} ds_write_b32 v1, v2\n s_barrier\n"
      "ds_write_b32 v1, v1\n",
      straight(300), straight(200));
  for (const sim::Engine engine : engines())
    EXPECT_THAT(run_waves(looped(4000, round), engine).words, Each(0)) << test::name_of(engine);
}

TEST(Pace, TheRaceIsStillReported) {
  const auto outcome = run_waves(std::string(kInLds.load) + "\n" + straight(500) + kInLds.store,
                                 sim::Engine::automatic, {"races"});
  EXPECT_THAT(outcome.words, Each(0));
  EXPECT_THAT(outcome.rules(), testing::Contains("write-after-read"));
}

TEST(Pace, AWaveThatSleepsDoesNotHoldTheOthersBack) {
  // Three waves count their naps until the last has done 20,000 instructions with LDS.
  const auto outcome = run_waves(
      "s_cmp_eq_u32 s2, 192\n s_cbranch_scc0 nap\n" + looped(5000, "ds_write_b32 v1, v1\n v_nop") +
          "ds_write_b32 v1, v2\n"
          "nap: s_sleep 1\n v_add_u32 v3, 1, v3\n ds_read_b32 v4, v1\n v_cmp_eq_u32 vcc, 0, v4\n"
          "s_cbranch_vccnz nap",
      sim::Engine::automatic);
  EXPECT_THAT(outcome.words, Each(testing::Lt(100)));
}

}  // namespace
}  // namespace gfxsim::test
