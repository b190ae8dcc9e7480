#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/decoder/llvm_sweep.h"

namespace gfxsim::testing {
namespace {

struct Case {
  const char* target;
  unsigned wave_size;
  size_t mnemonics;  // that a sweep of LLVM's own disassembler finds
};

class AgainstLlvm : public ::testing::TestWithParam<Case> {};

TEST_P(AgainstLlvm, EveryOpcodeHasTheSameTextSizeAndImplicitOperands) {
  const Case& expected = GetParam();
  const SweepReport report = sweep(isa::target_named(expected.target), expected.wave_size, {});
  EXPECT_THAT(report.problems, ::testing::IsEmpty());
  EXPECT_EQ(report.mnemonics.size(), expected.mnemonics);
}

constexpr Case kCases[] = {
    {"gfx942", 64, 1151},  {"gfx1100", 32, 1153}, {"gfx1100", 64, 1136},
    {"gfx1201", 32, 1268}, {"gfx1201", 64, 1251},
};

INSTANTIATE_TEST_SUITE_P(Targets, AgainstLlvm, ::testing::ValuesIn(kCases), [](const auto& test) {
  return test.param.target + ("_wave" + std::to_string(test.param.wave_size));
});

}  // namespace
}  // namespace gfxsim::testing
