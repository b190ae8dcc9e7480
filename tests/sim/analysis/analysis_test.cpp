#include <map>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sim/analysis/control_flow.h"
#include "sim/analysis/known_scalars.h"
#include "sim/analysis/spinning.h"
#include "tests/sim/checks/variations.h"

namespace gfxsim::test {
namespace {

using Lines = std::vector<std::string>;

decoder::Instruction on_vega(const std::string& line) {
  return first_instruction(line, {"gfx900"});
}

/// The first line is at offset 0. A branch counts words, of which a DS instruction has two.
sim::InstructionAt code_of(const Lines& lines) {
  std::map<int64_t, decoder::Instruction> code;
  for (int64_t offset = 0; const std::string& line : lines) {
    const decoder::Instruction& instruction = code[offset] = on_vega(line);
    offset += 4 * std::ssize(instruction.words());
  }
  return [code](int64_t offset) {
    const auto found = code.find(offset);
    return found != code.end() ? std::optional(found->second) : std::nullopt;
  };
}

TEST(ControlFlow, ALabelCountsWordsFromTheNextInstruction) {
  EXPECT_EQ(sim::branch_target(on_vega("s_branch 2"), 100), 112);
  EXPECT_EQ(sim::branch_target(on_vega("s_cbranch_execz -3"), 0), -8);
  EXPECT_EQ(sim::branch_target(on_vega("s_call_b64 s[4:5], -1"), uint64_t{1} << 40),
            uint64_t{1} << 40);
  EXPECT_EQ(sim::branch_target(on_vega("s_setpc_b64 s[4:5]"), 0), std::nullopt);
}

TEST(ControlFlow, APathEndsAtAJumpOrAtTheEndOfTheWave) {
  for (const char* line :
       {"s_endpgm", "s_trap 2", "s_branch 0", "s_setpc_b64 s[0:1]", "s_rfe_b64 s[0:1]"}) {
    EXPECT_TRUE(sim::ends_path(on_vega(line))) << line;
  }
  for (const char* line :
       {"s_trap 3", "s_cbranch_scc0 0", "s_swappc_b64 s[0:1], s[2:3]", "s_nop 0"}) {
    EXPECT_FALSE(sim::ends_path(on_vega(line))) << line;
  }
}

TEST(Spinning, IsAQuietLoopOnOneAddress) {
  const auto spins = [](const std::string& access, const std::string& between) {
    const int words = 3 + static_cast<int>(on_vega(between).words().size());
    return sim::spins(code_of({access, between, "s_cbranch_vccz -" + std::to_string(words)}), 0);
  };
  EXPECT_TRUE(spins("ds_read_b32 v1, v0", "v_cmp_eq_u32 vcc, 1, v1"));
  EXPECT_TRUE(spins("ds_wrxchg_rtn_b32 v1, v0, v2", "v_cmp_eq_u32 vcc, 0, v1"));
  EXPECT_FALSE(spins("ds_read_b32 v1, v0", "v_add_u32 v0, 4, v0"));
  EXPECT_FALSE(spins("ds_read_b32 v0, v0", "v_cmp_eq_u32 vcc, 0, v0"));
  EXPECT_FALSE(spins("ds_read_b32 v1, v0", "ds_write_b32 v2, v1"));
  EXPECT_FALSE(spins("ds_read_b32 v1, v0", "s_barrier"));
}

TEST(Spinning, MayWorkOutItsAddressInEachPass) {
  const auto spins = [](const std::string& address) {
    return sim::spins(code_of({address, "ds_read_b32 v1, v0", "s_cbranch_vccz -4"}), 4);
  };
  EXPECT_TRUE(spins("v_mov_b32 v0, s4"));
  EXPECT_FALSE(spins("v_mov_b32 v0, v1"));
}

TEST(KnownScalars, CarryFromOneHalfOfAnAddressToTheOther) {
  const auto after = [](const Lines& lines) {
    const sim::CodeObject code;
    sim::KnownScalars known;
    known.step({0, on_vega("s_getpc_b64 s[4:5]")}, 0x1'ffff'fff0, code);
    for (const std::string& line : lines) known.step({0, on_vega(line)}, 0, code);
    return known.value(on_vega("s_setpc_b64 s[4:5]").source(0));
  };
  EXPECT_EQ(after({}), 0x1'ffff'fff4);
  EXPECT_EQ(after({"s_add_u32 s4, s4, 16", "s_addc_u32 s5, s5, 0"}), 0x2'0000'0004);
  EXPECT_EQ(after({"s_sub_u32 s4, s4, -4", "s_subb_u32 s5, s5, 0"}), 0x0'ffff'fff8);
  EXPECT_EQ(after({"s_add_u32 s4, s4, s9"}), std::nullopt);
  EXPECT_EQ(after({"s_add_u32 s4, s4, 16", "s_cmp_eq_u32 s8, 0", "s_addc_u32 s5, s5, 0"}),
            std::nullopt);
}

}  // namespace
}  // namespace gfxsim::test
