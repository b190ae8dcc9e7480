// gfxsim disasm against llvm-objdump -d, as whole processes on the same large code object.

#include <chrono>
#include <filesystem>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "tests/support/process.h"
#include "tests/support/toolchain.h"

namespace gfxsim::test {
namespace {

namespace fs = std::filesystem;

constexpr size_t kCodeBytes = 1 << 20;

/// The compiled test kernels, repeated until they fill a megabyte.
fs::path large_code_object(const Gpu& gpu) {
  const fs::path kernels =
      compile_opencl("#include \"" GFXSIM_SOURCE_ROOT "/tests/cli/kernels/abi.cl\"", gpu);
  const fs::path text = temporary_path();
  output_of({"llvm-objcopy-22", "-O", "binary", "-j", ".text", kernels, text});
  std::string source;
  for (size_t i = 0; i * fs::file_size(text) < kCodeBytes; ++i) {
    source += fmt::format(".type f{0},@function\nf{0}: .incbin \"{1}\"\n", i, text.string());
  }
  return link(assemble(source, gpu));
}

double seconds_of(const std::string& command, const fs::path& code) {
  const auto start = std::chrono::steady_clock::now();
  output_of({"sh", "-c", "exec " + command + " \"$1\" >/dev/null", GFXSIM_PROGRAM, code});
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void disasm(benchmark::State& state, const Gpu& gpu) {
  const fs::path code = large_code_object(gpu);
  double ours = 0;
  double theirs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double seconds = seconds_of("\"$0\" disasm", code);
    state.SetIterationTime(seconds);
    ours += seconds;
    theirs += seconds_of("llvm-objdump-22 -d", code);
  }
  state.counters["times_objdump"] = theirs / ours;
}

BENCHMARK_CAPTURE(disasm, gfx942, Gpu{"gfx942", 64})
    ->UseManualTime()
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(disasm, gfx1100, Gpu{"gfx1100", 32})
    ->UseManualTime()
    ->Iterations(5)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gfxsim::test
