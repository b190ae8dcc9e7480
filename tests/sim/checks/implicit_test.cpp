#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/checks/implicit/touched_state.h"
#include "tests/sim/checks/harness.h"
#include "tests/sim/checks/variations.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

using Found = std::vector<std::string>;

const Gpu kGfx8{"gfx803"};
const Gpu kGfx9{"gfx900"};
const Gpu kGfx11{"gfx1100", 32};

Found found_in(const std::string& assembly, const Gpu& gpu, Shape shape = {}) {
  const sim::LaunchResult result = run_assembly(assembly, gpu, {"implicit"}, shape);
  EXPECT_EQ(result.fault ? result.fault->message : "", "") << assembly;
  return summaries(result.findings);
}

TEST(Implicit, AReadNeedsAWriteBeforeIt) {
  const struct {
    std::string rule;
    Gpu gpu;
    std::string write;
    std::string read;
  } cases[] = {
      {"unwritten-vcc", kGfx9, "v_cmp_eq_u32 vcc, 0, v0", "v_cndmask_b32 v1, 0, v0, vcc"},
      {"unwritten-vcc", kGfx9, "s_mov_b64 vcc, 0", "v_cndmask_b32_e64 v1, 0, 1, vcc"},
      {"unwritten-vcc", kGfx9, "v_add_co_u32 v1, vcc, 1, v0", "v_addc_co_u32 v1, vcc, 0, v0, vcc"},
      {"unwritten-vcc", kGfx9, "s_load_dwordx2 vcc, s[0:1], 0", "s_cbranch_vccz 0"},
      {"unwritten-vcc", kGfx9, "s_mov_b64 vcc, 0", "s_and_saveexec_b64 s[4:5], vcc"},
      {"unwritten-vcc", kGfx11, "s_mov_b32 vcc_lo, 0", "v_div_fmas_f32 v1, v0, v0, v0"},
      {"unwritten-vcc", kGfx11, "s_mov_b32 vcc_lo, 0",
       "v_dual_mov_b32 v2, 0 :: v_dual_cndmask_b32 v1, 1, v0"},
      {"unwritten-scc", kGfx9, "s_cmp_eq_u32 0, 0", "s_cbranch_scc1 0"},
      {"unwritten-scc", kGfx9, "s_add_u32 s4, s0, 4", "s_addc_u32 s5, s1, 0"},
      {"unwritten-scc", kGfx11, "s_cmp_eq_u32 0, 0", "s_cselect_b32 s4, 1, 0"},

      {"unwritten-m0", kGfx8, "s_mov_b32 m0, 1", "v_movrels_b32 v1, v0"},
      {"unwritten-m0", kGfx9, "s_mov_b32 m0, 1", "v_readlane_b32 s4, v0, m0"},
      {"unwritten-m0", kGfx11, "s_mov_b32 m0, 0", "ds_load_addtid_b32 v1"},
  };
  for (const auto& [rule, gpu, write, read] : cases) {
    EXPECT_EQ(found_in(read, gpu), Found{rule + "@0"}) << read;
    EXPECT_EQ(found_in(fmt::format("{}\n{}", write, read), gpu), Found{}) << read;
    EXPECT_EQ(found_in(fmt::format("{}\ns_branch 1\ns_endpgm\n{}", write, read), gpu), Found{})
        << read;
  }
}

TEST(Implicit, UntilGfx9AnLdsAccessReadsM0) {
  EXPECT_EQ(summaries(run_assembly("ds_read_b32 v1, v0", kGfx8, {"implicit"}).findings),
            (Found{"lds-overrun@0", "unwritten-m0@0"}));  // an M0 of 0 allows no LDS
  EXPECT_EQ(found_in("s_mov_b32 m0, -1\nds_read_b32 v1, v0", kGfx8), Found{});
}

TEST(Implicit, AWave64MaskNeedsBothHalves) {
  EXPECT_EQ(found_in("s_mov_b32 vcc_lo, 0\nv_cndmask_b32 v1, 0, v0, vcc", kGfx9),
            Found{"unwritten-vcc@4"});
}

TEST(Implicit, EachWaveOfEachWorkgroupStartsAfresh) {
  const sim::LaunchResult result = run_assembly(R"(
      v_readfirstlane_b32 s4, v0
      s_cmp_lg_u32 s4, 0
      s_cbranch_scc1 read
      s_mov_b64 vcc, 0
    read:
      v_cndmask_b32 v1, 0, v0, vcc
      s_mov_b64 vcc, 0)",
                                                kGfx9, {"implicit"}, {3, 2});
  ASSERT_EQ(summaries(result.findings), Found{"unwritten-vcc@16"});
  EXPECT_EQ(result.findings[0].place.wave, 1);
  EXPECT_EQ(result.findings[0].count, 3);
  EXPECT_EQ(result.findings[0].message, "it reads vcc, and nothing in this wave has written it");
}

TEST(Implicit, WhatDoesNotDependOnARegisterIsNoRead) {
  EXPECT_EQ(found_in("s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", kGfx11), Found{});
  EXPECT_EQ(found_in("ds_read_b32 v1, v0", kGfx9), Found{});
  EXPECT_EQ(found_in("s_set_gpr_idx_on 1, gpr_idx(SRC0)\ns_set_gpr_idx_off", kGfx9), Found{});
  EXPECT_EQ(found_in("s_mov_b64 exec, 0\nv_cndmask_b32 v1, 0, v0, vcc", kGfx9), Found{});
}

TEST(Implicit, CompilersMergeSaveAndSpillWhatNothingWrote) {
  for (const char* assembly :
       {"s_andn2_b64 s[4:5], vcc, exec", "v_writelane_b32 v1, vcc_lo, 0",
        "s_mov_b32 s4, m0\ns_mov_b32 m0, 1\ns_mov_b32 m0, s4",
        "s_cselect_b32 s4, -1, 0\ns_add_u32 s5, s0, 1\ns_cmp_lg_u32 s4, 0"}) {
    EXPECT_EQ(found_in(assembly, kGfx9), Found{}) << assembly;
  }
  EXPECT_EQ(found_in("s_mov_b32 s4, m0\nv_mov_b32 v1, s4", kGfx9), Found{"unwritten-m0@0"});
}

TEST(Implicit, ARelativeMoveMustNotReachVcc) {
  EXPECT_EQ(found_in("s_mov_b32 m0, 1\ns_movreld_b32 s100, 7", kGfx11), Found{});
  EXPECT_EQ(found_in("s_mov_b32 m0, 6\ns_movreld_b32 s100, 7", kGfx11),
            Found{"undeclared-write@4"});
  EXPECT_EQ(found_in("s_mov_b32 m0, 5\ns_movrels_b32 s4, s100", kGfx11), Found{});
  EXPECT_EQ(found_in("s_mov_b32 m0, 6\ns_movrels_b32 m0, s100", kGfx11),
            Found{"undeclared-read@4"});
}

// No descriptor lacks an entry, so no regular instruction can be made to show one missing.
TEST(Implicit, OperationsShowWhatAnInstructionTouches) {
  using enum isa::Implicit;
  const auto touched_by = [](const char* assembly) {
    const TestWave wave(kGfx9, assemble_program(assembly, kGfx9).value(), sim::Engine::portable);
    const sim::ir::Block& block = wave.first_block(kDefaultMode).code;
    const sim::ir::Step& step = block.steps.front();
    const sim::TouchedState touched = sim::state_in(step.instruction, block.ops_of(step));
    return std::pair{touched.read, touched.written};
  };
  using Sets = std::pair<isa::ImplicitSet, isa::ImplicitSet>;
  EXPECT_EQ(touched_by("s_mov_b32 s4, s5"), Sets());
  EXPECT_EQ(touched_by("s_addc_u32 s4, s4, 1"), Sets({scc}, {scc}));
  EXPECT_EQ(touched_by("v_cndmask_b32 v1, 0, v0, vcc"), Sets({exec, vcc}, {}));
  EXPECT_EQ(touched_by("s_cbranch_execz 0"), Sets({exec}, {}));
}

}  // namespace
}  // namespace gfxsim::test
