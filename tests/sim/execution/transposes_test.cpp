// A matrix lies in memory with a row for each K. Each lane is given the address that AMD's
// libraries give it, and must end with what a matrix instruction expects there.

#include <array>

#include <gtest/gtest.h>

#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

constexpr unsigned kRowBytes = 32;

struct Place {
  unsigned k;
  unsigned m;
};
using Addressing = Place(unsigned lane);

Place quarter_rows(unsigned lane) { return {lane / 4, lane % 4 * 4}; }
Place half_rows(unsigned lane) { return {lane / 2, lane % 2 * 8}; }
Place whole_rows(unsigned lane) { return {lane, 0}; }
Place half_rows_by_8(unsigned lane) { return {lane / 16 * 8 + lane % 8, lane / 8 % 2 * 8}; }
Place half_rows_by_4(unsigned lane) { return {lane / 8 * 4 + lane % 4, lane / 4 % 2 * 8}; }
Place rows_by_8(unsigned lane) { return {lane / 8 % 2 * 32 + lane / 16 * 8 + lane % 8, 0}; }
Place rows_by_4(unsigned lane) { return {lane / 4 % 2 * 32 + lane / 8 * 4 + lane % 4, 0}; }

struct Load {
  Gpu gpu;
  std::string text;
  unsigned bits;
  unsigned elements;  // in each lane's result
  Addressing* addressing;
  std::array<unsigned, 4> first_k;  // of each 16 lanes' results
};

const Load kLoads[] = {
    {{"gfx950", 64}, "ds_read_b64_tr_b16 v[0:1], v0", 16, 4, quarter_rows, {0, 4, 8, 12}},
    {{"gfx950", 64}, "ds_read_b64_tr_b8 v[0:1], v0", 8, 8, half_rows, {0, 8, 16, 24}},
    {{"gfx950", 64}, "ds_read_b96_tr_b6 v[0:2], v0", 6, 16, whole_rows, {0, 16, 32, 48}},
    {{"gfx950", 64}, "ds_read_b64_tr_b4 v[0:1], v0", 4, 16, whole_rows, {0, 16, 32, 48}},
    {{"gfx1250", 32}, "ds_load_tr16_b128 v[0:3], v0", 16, 8, half_rows_by_8, {0, 8}},
    {{"gfx1250", 32}, "ds_load_tr8_b64 v[0:1], v0", 8, 8, half_rows_by_4, {0, 8}},
    {{"gfx1250", 32}, "ds_load_tr6_b96 v[0:2], v0", 6, 16, rows_by_4, {0, 32}},
    {{"gfx1250", 32}, "ds_load_tr4_b64 v[0:1], v0", 4, 16, rows_by_8, {0, 32}},
    {{"gfx1250", 32}, "global_load_tr16_b128 v[0:3], v0, s[0:1]", 16, 8, half_rows_by_8, {0, 8}},
    {{"gfx1250", 32}, "global_load_tr8_b64 v[0:1], v0, s[0:1]", 8, 8, half_rows_by_4, {0, 8}},
    {{"gfx1250", 32}, "global_load_tr6_b96 v[0:2], v0, s[0:1]", 6, 16, rows_by_4, {0, 32}},
    {{"gfx1250", 32}, "global_load_tr4_b64 v[0:1], v0, s[0:1]", 4, 16, rows_by_8, {0, 32}},
    {{"gfx1201", 32}, "global_load_tr_b128 v[0:3], v0, s[0:1]", 16, 8, half_rows_by_8, {0, 8}},
    {{"gfx1201", 32}, "global_load_tr_b64 v[0:1], v0, s[0:1]", 8, 8, half_rows_by_4, {0, 8}},
    {{"gfx1201", 64},
     "global_load_tr_b128 v[0:1], v0, s[0:1]",
     16,
     4,
     half_rows_by_8,
     {0, 8, 4, 12}},
    {{"gfx1201", 64}, "global_load_tr_b64 v0, v0, s[0:1]", 8, 4, half_rows_by_4, {0, 8, 4, 12}},
};

WaveState before(const Load& load) {
  WaveState state(load.gpu.wave_size);
  state.lds = state.memory;
  state.scalars[0] = static_cast<uint32_t>(TestWave::buffer_address());
  state.scalars[1] = TestWave::buffer_address() >> 32;
  const unsigned addressed = load.gpu.target == "gfx950" ? 64 : 32;  // the rest are ignored
  for (unsigned lane = 0; lane < addressed; ++lane) {
    const auto [k, m] = load.addressing(lane);
    state.vector(0, lane) = k * kRowBytes + m * load.bits / 8;
  }
  return state;
}

WaveState after(const Load& load, WaveState state) {
  for (unsigned lane = 0; lane < state.lanes; ++lane) {
    for (unsigned bit = 0; bit < load.elements * load.bits; ++bit) {
      const unsigned k = load.first_k[lane / 16] + bit / load.bits;
      const unsigned from = 8 * k * kRowBytes + lane % 16 * load.bits + bit % load.bits;
      uint32_t& word = state.vector(bit / 32, lane);
      word = word >> 1 | state.memory[from / 32] >> from % 32 << 31;
    }
  }
  return state;
}

TEST(Transposes, GiveEachLaneAColumn) {
  for (const Load& load : kLoads) {
    for (const sim::Engine engine : engines()) {
      WaveState state = before(load);
      const WaveState expected = after(load, state);
      TestWave wave(load.gpu, assemble_program(load.text, load.gpu).value(), engine);
      EXPECT_FALSE(wave.run(state)) << load.text;
      EXPECT_TRUE(state == expected) << load.text << " in wave" << load.gpu.wave_size;
    }
  }
}

}  // namespace
}  // namespace gfxsim::test
