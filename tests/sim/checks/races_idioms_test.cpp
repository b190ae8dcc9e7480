// Synchronisation as LLVM compiles it, on every generation.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/loader/code_file.h"
#include "sim/runtime/device.h"
#include "tests/sim/checks/harness.h"
#include "tests/support/process.h"

namespace gfxsim::test {
namespace {

struct Build {
  Gpu gpu;
  std::vector<std::string> flags;
};

std::vector<std::string> races_in(const std::shared_ptr<const sim::CodeObject>& code,
                                  const sim::Kernel& kernel, uint32_t groups, unsigned threads) {
  sim::Device device;
  const auto buffer = [&](const char* name) {
    return sim::PointerArgument{device.memory().allocate(1 << 20, name).base};
  };
  const auto count = std::as_bytes(std::span(&groups, 1));
  sim::Launch launch{.block = {128, 1, 1},
                     .arguments = {buffer("sync"), buffer("data"), sim::LocalArgument{512},
                                   sim::ValueArgument{{count.begin(), count.end()}}}};
  launch.set_grid({groups, 1, 1});
  const sim::LaunchResult result =
      device.launch(device.load(code), kernel, launch, {.threads = threads, .checks = {"races"}});
  if (result.fault) throw std::runtime_error(result.fault->message);
  return summaries(result.findings);
}

class Idioms : public testing::TestWithParam<Build> {};

TEST_P(Idioms, RaceOnlyWhenBroken) {
  const auto& [gpu, flags] = GetParam();
  const auto code =
      sim::read_code_file(compile_opencl(read_file(GFXSIM_RACE_IDIOMS), gpu, flags)).front();
  ASSERT_FALSE(code->kernels.empty());
  for (const sim::Kernel& kernel : code->kernels) {
    // The larger grid is past every bound on what the check keeps.
    for (const auto& [groups, threads] : {std::pair{3U, 1U}, {300U, 1U}, {300U, 3U}}) {
      const std::vector<std::string> races = races_in(code, kernel, groups, threads);
      EXPECT_EQ(races.empty(), !kernel.name.ends_with("_broken"))
          << kernel.name << " with " << groups << " workgroups on " << threads
          << " threads: " << testing::PrintToString(races);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Races, Idioms,
                         testing::Values(Build{{"gfx600"}}, Build{{"gfx803"}}, Build{{"gfx90a"}},
                                         Build{{"gfx942"}}, Build{{"gfx1030", 32}},
                                         Build{{"gfx1100", 64}, {"-mcumode"}},
                                         Build{{"gfx1201", 32}}, Build{{"gfx1250", 32}}),
                         [](const auto& test) { return test.param.gpu.target; });

}  // namespace
}  // namespace gfxsim::test
