// One body drives three back ends, which must give the same bits.

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "sim/jit/compiler.h"
#include "sim/state/host_float.h"
#include "tests/sim/execution/case_file.h"
#include "tests/sim/execution/random_words.h"

namespace gfxsim::test {
namespace {

using sim::Backend;
using sim::Body;
using sim::Port;

constexpr sim::FrameLayout kLayout(64, 0, 0);
const sim::Exit kEnd{sim::Exit::Kind::end};

/// A block of one body, each of whose slots is a place of its own.
sim::Block block_of(const Body& body, const std::vector<uint32_t>& table) {
  sim::MicroOp op{body.handler, {}, table.data()};
  unsigned next = 0;
  for (const auto ports : {body.inputs, body.outputs}) {
    for (const Port& port : ports) {
      const bool is_scalar = port.kind == Port::Kind::bit || port.kind == Port::Kind::uniform ||
                             (body.scalar && port.kind != Port::Kind::row);
      for (unsigned i = 0; i < port.slots(); ++i, ++next) {
        op.slots[next] = !is_scalar ? kLayout.lane_ids() + 64 * next
                         : body.scalar && port.kind == Port::Kind::bit ? sim::slot::kScc
                                                                       : 2 * next;
      }
    }
  }
  const sim::MicroOp end{[](sim::Wave&, const sim::MicroOp*) { return &kEnd; }};
  return {.entry = body.handler, .ops = {op, end}, .bodies = {&body, nullptr}};
}

std::vector<uint32_t> after(const sim::Block& block, std::vector<uint32_t> frame,
                            sim::Rounding rounding) {
  sim::Wave wave{.frame = frame.data(), .halves = 2};
  const sim::DefaultHostFloat host_float;
  sim::set_host_rounding(rounding);
  block.entry(wave, block.ops.data());
  return frame;
}

class Backends : public testing::Test {
 protected:
  void SetUp() override {
    if (sim::host_backend() != Backend::avx2) GTEST_SKIP() << "this host has only one back end";
  }

  std::vector<uint32_t> random_frame() {
    std::vector<uint32_t> frame(kLayout.lane_ids() + 64 * sim::MicroOp::kMaxSlots);
    std::ranges::generate(frame, std::ref(random_));
    frame[sim::slot::kExec] = random_.mask();
    frame[sim::slot::kExec + 1] = random_.mask();
    frame[sim::slot::kScc] = -random_.below(2);
    return frame;
  }

  WaveState random_state(unsigned lanes) {
    WaveState state(lanes);
    std::ranges::generate(state.scalars, std::ref(random_));
    std::generate_n(state.vectors.begin(), 12 * lanes, std::ref(random_));
    for (unsigned half = 0; half < lanes / 32; ++half)
      state.scalars[sim::slot::kExec + half] = random_.mask();
    state.scalars[sim::slot::kScc] = -random_.below(2);
    return state;
  }

  RandomWords random_{1};
};

TEST_F(Backends, EveryBodyGivesTheSameBitsOnEach) {
  std::vector<std::vector<uint32_t>> frames(64);
  std::ranges::generate(frames, [&] { return random_frame(); });
  const std::vector<uint32_t> table = random_frame();
  sim::Compiler compiler(kLayout);

  for (const Body& body : sim::bodies(Backend::portable)) {
    if (body.outputs.empty()) continue;  // not a pure function
    ASSERT_NE(sim::find_body(Backend::recorder, body.name), nullptr) << body.name;
    const sim::Block portable = block_of(body, table);
    const sim::Block simd = block_of(*sim::find_body(Backend::avx2, body.name), table);
    sim::Block compiled = block_of(body, table);
    compiled.entry = compiler.compile(compiled);

    for (size_t i = 0; i < frames.size(); ++i) {
      const auto rounding = static_cast<sim::Rounding>(i % 4);
      const std::vector<uint32_t> expected = after(portable, frames[i], rounding);
      const bool simd_agrees = after(simd, frames[i], rounding) == expected;
      const bool jit_agrees = after(compiled, frames[i], rounding) == expected;
      if (simd_agrees && jit_agrees) continue;
      ADD_FAILURE() << body.name << " differs on " << (simd_agrees ? "the JIT" : "AVX2")
                    << " in frame " << i;
      break;
    }
  }
}

constexpr const char* kCompiledInstructions[] = {
    "s_add_u32 s0, s1, s2",
    "s_addc_u32 s0, s1, 0x12345",
    "s_and_saveexec_b64 s[0:1], s[2:3]",
    "s_lshl_b64 s[0:1], s[2:3], s4",
    "v_mov_b32 v0, s1",
    "v_add_f32 v0, -|v1|, s2 clamp",
    "v_fmac_f32 v0, v1, v2",
    "v_fma_f64 v[0:1], v[2:3], -v[4:5], s[6:7]",
    "v_add_co_u32 v0, s[4:5], v1, v2",
    "v_add_co_ci_u32 v0, vcc, v1, v2, vcc",
    "v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo",
    "v_mad_u64_u32 v[0:1], s[4:5], v2, v3, v[0:1]",
    "v_cmp_lt_f32 vcc, v1, v2",
    "v_cmpx_gt_i32 v1, v2",
    "v_cmpx_gt_i32 s[2:3], v1, v2",
    "v_cndmask_b32 v0, v1, v2, s[4:5]",
    "v_alignbit_b32 v0, v1, v2, v3",
    "v_cvt_f32_u32 v0, v1",
    "v_rsq_f32 v0, v1",
    "v_fma_f16 v0, v1, v2, v3 op_sel:[1,0,1,1]",
    "v_fma_f16 v0.h, v1.h, v2.l, v3.h",
    "v_pk_fma_f16 v0, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_hi:[0,1,0]",
    "v_pk_fma_f32 v[0:1], v[0:1], v[2:3], v[4:5] op_sel_hi:[0,1,1]",
    "v_add_f32 v0, v1, v2 row_shr:3 bank_mask:0xe",
    "v_mov_b32 v0, v0 dpp8:[7,6,5,4,3,2,1,0]",
    "v_lshlrev_b32_sdwa v0, v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE src1_sel:WORD_1",
    "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v1, v0, v3",
    "v_readlane_b32 s0, v1, s2",
    "v_readfirstlane_b32 s0, v1",
    "global_load_b64 v[0:1], v[10:11], off offset:8",
    "global_load_dword v10, v10, s[10:11]",
};

/// Mostly in the buffer, with now and then one lane beyond it.
void aim_at_buffer(WaveState& state, bool scalar_base, RandomWords& random) {
  const uint64_t buffer = TestWave::buffer_address();
  state.scalars[10] = buffer;
  state.scalars[11] = buffer >> 32;
  for (unsigned lane = 0; lane < state.lanes; ++lane) {
    const unsigned offset = random.below(100) == 0 ? WaveState::kMemoryBytes : random.below(4000);
    state.vector(10, lane) = scalar_base ? offset : buffer + offset;
    state.vector(11, lane) = buffer >> 32;
  }
}

std::string describe(const std::optional<sim::Fault>& fault) {
  return fault ? fault->instruction + std::to_string(fault->place.lane.value()) + fault->message
               : "";
}

TEST_F(Backends, CompiledInstructionsMatchTheInterpreter) {
  unsigned faults = 0;
  for (const std::string text : kCompiledInstructions) {
    unsigned gpus = 0;
    for (const Gpu& gpu : representative_gpus()) {
      const auto code = assemble_program(text, gpu);
      if (!code) continue;
      ++gpus;
      SCOPED_TRACE(text + " on " + gpu.target);
      TestWave interpreted(gpu, *code, sim::Engine::interpreter);
      TestWave compiled(gpu, *code, sim::Engine::jit);

      // The comparison would be empty if the JIT only called the interpreter's handlers.
      const sim::Block& block = compiled.first_block();
      const size_t end = block.steps.back().first_op;
      ASSERT_GT(end, 0);
      for (size_t i = text.starts_with("v_rsq") ? 1 : 0; i < end; ++i) {
        EXPECT_TRUE(sim::compiles_inline(block.ops[i], block.bodies[i])) << "micro-op " << i;
      }

      for (int trial = 0; trial < 20; ++trial) {
        WaveState expected = random_state(gpu.wave_size);
        aim_at_buffer(expected, text.ends_with("s[10:11]"), random_);
        WaveState actual = expected;
        const std::string fault = describe(interpreted.run(expected));
        EXPECT_EQ(describe(compiled.run(actual)), fault);
        ASSERT_EQ(differences(actual, expected), "");
        faults += fault.empty() ? 0 : 1;
      }
    }
    EXPECT_GT(gpus, 0) << text;
  }
  EXPECT_GT(faults, 0);
}

}  // namespace
}  // namespace gfxsim::test
