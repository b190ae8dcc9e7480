#include "tests/sim/arithmetic/samples.h"

#include <algorithm>
#include <stdexcept>

namespace gfxsim::test {

std::vector<Sample> draw_samples(std::span<const NumberType> sources, size_t count) {
  std::mt19937_64 random(count);
  std::vector<Sample> samples(count);
  for (Sample& sample : samples) {
    for (size_t i = 0; i < sources.size(); ++i) sample.at(i) = sources[i].draw(random);
  }
  return samples;
}

std::vector<uint64_t> results_of(const std::string& program, const Gpu& gpu,
                                 std::span<const Sample> samples, uint32_t mode) {
  std::string error;
  const auto code = assemble_program(program, gpu, &error);
  if (!code) throw std::runtime_error(program + ": " + error);
  TestWave wave(gpu, *code, sim::Engine::interpreter);
  WaveState state(gpu.wave_size);
  state.mode = mode;

  std::vector<uint64_t> results;
  while (results.size() < samples.size()) {
    const auto rest = samples.subspan(results.size());
    const size_t lanes = std::min<size_t>(rest.size(), state.lanes);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      for (unsigned word = 0; word < 6; ++word) {
        state.vector(word, lane) = rest[lane][word / 2] >> 32 * (word % 2);
      }
    }
    if (const auto fault = wave.run(state))
      throw std::runtime_error(program + ": " + fault->message);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      results.push_back(uint64_t{state.vector(1, lane)} << 32 | state.vector(0, lane));
    }
  }
  return results;
}

std::string for_each_lane(const std::string& scalar_code) {
  return R"(
    s_mov_b32 m0, 0
    next:
    .irp word, 0, 1, 2, 3, 4
      v_readlane_b32 s\word, v\word, m0
    .endr
  )" + scalar_code +
         R"(
    v_writelane_b32 v0, s0, m0
    s_add_u32 m0, m0, 1
    s_cmp_lt_u32 m0, 64
    s_cbranch_scc1 next)";
}

}  // namespace gfxsim::test
