// How many instructions a second the static checks take, for kernels of several sizes.

#include <string>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "sim/checks/static_check.h"
#include "sim/loader/input_file.h"
#include "tests/support/toolchain.h"

namespace gfxsim {
namespace {

/// `rounds` loops in one outer loop, each with loads, a branch, a division and a transcendental.
std::string kernel_source(int64_t rounds) {
  std::string source = R"(kernel void k(global float* p, local float* l, int n) {
    int i = __builtin_amdgcn_workitem_id_x();
    for (float x = p[i]; x > 0; p[i] = x) {)";
  for (int64_t round = 0; round < rounds; ++round) {
    source += fmt::format(
        "_Pragma(\"nounroll\") for (int j = 0; j < n; ++j) {{ x = x / p[i + j + {0}] + l[j];"
        "if (x > {0}) l[i] = __builtin_amdgcn_rsqf(x); }}\n",
        round);
  }
  return source + "}}";
}

void check(benchmark::State& state, const test::Gpu& gpu) {
  const sim::CodeObject code = sim::read_code_object(
      sim::InputFile(test::compile_opencl(kernel_source(state.range()), gpu, {"-O1"})).map());
  uint64_t instructions = 0;
  while (state.KeepRunning()) {
    instructions =
        sim::check_kernel(code, code.kernels.front(), sim::CheckSet::statics()).instructions;
  }
  state.counters["instructions"] = static_cast<double>(instructions);
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(instructions));
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(5)->Arg(50)->Arg(500)->Iterations(20);
}

BENCHMARK_CAPTURE(check, gfx900, {"gfx900", 64})->Apply(sizes);
BENCHMARK_CAPTURE(check, gfx942, {"gfx942", 64})->Apply(sizes);
BENCHMARK_CAPTURE(check, gfx1100, {"gfx1100", 32})->Apply(sizes);
BENCHMARK_CAPTURE(check, gfx1201, {"gfx1201", 32})->Apply(sizes);

}  // namespace
}  // namespace gfxsim
