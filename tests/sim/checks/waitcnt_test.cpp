#include <algorithm>

#include <gtest/gtest.h>

#include "isa/counter_rules.h"
#include "sim/loader/code_file.h"
#include "tests/sim/checks/harness.h"
#include "tests/sim/checks/wait_cases.h"
#include "tests/sim/checks/waitcnt_tables.h"
#include "tests/support/process.h"

namespace gfxsim::test {
namespace {

const sim::CheckSet kWaitcnt{"waitcnt"};

TEST(Waitcnt, CasesHoldOnEveryPathAndOnTheExecutedOne) {
  for (const WaitCase& test : read_wait_cases(GFXSIM_WAITCNT_CASES))
    expect_verdicts(test, kWaitcnt);
}

TEST(Waitcnt, EveryRuleHasACaseThatFailsAndThenPasses) {
  const std::vector<WaitCase> cases = read_wait_cases(GFXSIM_WAITCNT_CASES);
  for (const isa::CounterRule& rule : isa::counter_rules()) {
    EXPECT_TRUE(breaks_and_mends(cases, rule.id)) << rule.id;
  }
}

TEST(Waitcnt, AFindingGivesTheCountNeededAndTheCountInForce) {
  const auto found = check_assembly(R"(
      global_load_dwordx2 v[2:3], v0, s[2:3]
      global_load_dword v4, v0, s[2:3]
      s_waitcnt vmcnt(2)
      global_load_dword v5, v0, s[2:3]
      v_mov_b32 v6, v3)",
                                    {"gfx900"}, kWaitcnt)
                         .findings;
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].message,
            "v3 is read while a vector load may still write it: vmcnt has to be down to 2, and the "
            "waits in between leave it at up to 3");
  const sim::Waits waits = found[0].waits.value_or(sim::Waits{});
  EXPECT_EQ(waits.needed, 2);
  EXPECT_EQ(waits.present, 3);
}

TEST(Waitcnt, ARunJudgesOnlyThePathThatItTakes) {
  const std::string assembly = R"(
      s_load_dword s4, s[0:1], 0
      s_cbranch_execz skip
      s_waitcnt lgkmcnt(0)
    skip:
      s_mov_b32 s5, s4)";
  EXPECT_EQ(check_assembly(assembly, {"gfx900"}, kWaitcnt).findings.size(), 1);
  EXPECT_TRUE(run_assembly(assembly, {"gfx900"}, kWaitcnt).findings.empty());
}

TEST(Waitcnt, FlatLoadsOfSplitWorkgroupsCannotReachLds) {
  const sim::CodeObjects objects = sim::read_code_file(
      compile_opencl("kernel void k(global ulong* p) { p[1] = *(volatile int*)p[0] + 1; }",
                     {"gfx90a"}, {"-mtgsplit"}));
  const sim::CodeObject& code = *objects.front();
  sim::Kernel kernel = code.kernels.front();
  EXPECT_TRUE(sim::check_kernel(code, kernel, kWaitcnt).findings.empty());
  kernel.descriptor.split_groups = false;
  EXPECT_EQ(sim::check_kernel(code, kernel, kWaitcnt).findings.size(), 1);
}

TEST(Waitcnt, EveryQueueHasAWaitOnEveryTargetThatHasIt) {
  for (const isa::Target& target : isa::targets()) {
    const std::vector<isa::WaitField> fields = isa::wait_fields(target);
    for (const isa::Queue& queue : isa::queues()) {
      if (!target.is_in(queue.sets)) continue;
      EXPECT_NE(std::ranges::find(fields, queue.counter, &isa::WaitField::counter), fields.end())
          << target.name << ' ' << isa::name_of(queue.counter);
    }
  }
}

TEST(Waitcnt, TheManualHasTheTables) {
  const std::string page = read_file(GFXSIM_WAITCNT_PAGE);
  for (const std::string& table : waitcnt_tables()) {
    EXPECT_NE(page.find('\n' + table + '\n'), std::string::npos) << "The page should have:\n"
                                                                 << table;
  }
}

}  // namespace
}  // namespace gfxsim::test
