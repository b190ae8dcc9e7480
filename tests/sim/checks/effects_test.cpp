// Liveness and `uninit` trust what an operation of the IR says that it reads and writes. So each is
// run twice, the second time with every other word of the frame changed.

#include <algorithm>
#include <set>

#include <gtest/gtest.h>

#include "decoder/printer.h"
#include "tests/sim/checks/audit_scenes.h"
#include "tests/sim/checks/variations.h"

namespace gfxsim::test {
namespace {

namespace ir = sim::ir;

/// What a run of one operation leaves.
struct Aftermath {
  std::vector<uint32_t> frame;
  std::vector<std::byte> memory;
  std::string fault;
};

class EffectsAudit {
 public:
  explicit EffectsAudit(const TestWave& tested)
      : wave_(tested.group().waves[0]),
        layout_(wave_.lanes(), 0, 0),
        memories_{tested.group().regions.memory().find(TestWave::buffer_address())->bytes(),
                  tested.group().lds,
                  {wave_.scratch, TestWave::kScratchBytes * wave_.lanes()}} {}

  /// Leaves the wave as the operation does. False if that faults.
  bool check(const ir::Op& op) {
    const ir::Effects effects = effects_of(op, wave_.lanes());
    const std::vector<bool> read = words_of(effects.reads, true);
    const std::vector<bool> may_write = words_of(effects.writes, true);
    const std::vector<bool> must_write = words_of(effects.writes, false);

    const Aftermath start = snapshot();
    Aftermath scrambled = start;
    for (unsigned word = 0; word < word_count(); ++word) {
      const bool is_constant = word >= sim::slot::kRows && word < layout_.temporary(0);
      if (!read[word] && !is_constant) scrambled.frame[word] ^= 0x5a5a'5a5b;
    }
    const Aftermath other = run(op, scrambled);
    const Aftermath usual = run(op, start);

    EXPECT_EQ(usual.fault, other.fault);
    EXPECT_TRUE(usual.memory == other.memory);
    if (!usual.fault.empty()) return false;
    for (unsigned word = 0; word < word_count(); ++word) {
      const bool is_kept =
          usual.frame[word] == start.frame[word] && other.frame[word] == scrambled.frame[word];
      // A partial write may keep some bits of a word.
      const bool is_right =
          must_write[word] ? usual.frame[word] == other.frame[word] : may_write[word] || is_kept;
      if (is_right) continue;
      ADD_FAILURE() << "word " << word << " of the frame is not as operation kind " << op.index()
                    << " declares";
      break;
    }
    return true;
  }

 private:
  unsigned word_count() const { return layout_.vgpr(WaveState::kVgprs); }

  std::vector<bool> words_of(const std::vector<ir::Use>& uses, bool with_partial) const {
    std::vector<bool> words(sim::FrameLayout::kMostRows * 64);
    for (const ir::Use& use : uses) {
      const unsigned width = use.is_rows() ? wave_.lanes() : 1;
      const uint64_t lanes = use.is_rows() && !use.in_all_lanes ? wave_.exec() : ~uint64_t{0};
      for (unsigned i = 0; i < use.count * width && (with_partial || !use.is_partial); ++i) {
        if ((lanes >> i % width & 1) != 0) words[use.first + i] = true;
      }
    }
    return words;
  }

  Aftermath snapshot() const {
    Aftermath state{.frame = {wave_.frame, wave_.frame + word_count()}};
    for (const auto memory : memories_)
      state.memory.insert(state.memory.end(), memory.begin(), memory.end());
    return state;
  }

  Aftermath run(const ir::Op& op, const Aftermath& from) const {
    std::ranges::copy(from.frame, wave_.frame);
    const std::byte* next = from.memory.data();
    for (const auto memory : memories_) {
      std::copy_n(next, memory.size(), memory.begin());
      next += memory.size();
    }
    sim::Wave wave = wave_;
    std::string fault;
    try {
      sim::Block({.ops = {op, ir::Exit{.kind = ir::Exit::Kind::end}}}, sim::host_backend())
          .run(wave);
    } catch (const sim::WaveFault& cause) {
      fault = cause.message;
    }
    Aftermath after = snapshot();
    after.fault = fault;
    return after;
  }

  const sim::Wave& wave_;
  sim::FrameLayout layout_;
  std::array<std::span<std::byte>, 3> memories_;
};

/// A body's effects follow from its ports, and the others here change state outside the wave.
bool needs_audit(const ir::Op& op) {
  return !std::holds_alternative<ir::Pure>(op) && !std::holds_alternative<ir::Sync>(op);
}

TEST(Effects, OperationsTouchNoMoreOfTheFrameThanTheyDeclare) {
  std::set<std::pair<const isa::Operation*, isa::Generation>> done;
  unsigned audited = 0;
  for (const Gpu& gpu : representative_gpus()) {
    const isa::Target& target = isa::target_named(gpu.target);
    const decoder::Decoder decoder(target, gpu.wave_size);
    const std::vector<uint32_t> tail = assemble_program("s_nop 0", gpu).value();
    const std::vector<WaveState> scenes = memory_scenes(gpu);
    for (const decoder::Descriptor& form : decoder.descriptors()) {
      if (sim::find_body(sim::Backend::portable, form.operation->name) != nullptr) continue;
      if (!done.emplace(form.operation, target.generation).second) continue;
      const decoder::Words words = plain_instruction(form);
      decoder::Instruction instruction;
      ASSERT_EQ(decoder.decode(words, instruction), decoder::DecodeStatus::ok);
      if (instruction.field(isa::Field::gds) != 0) continue;
      SCOPED_TRACE(to_text(instruction) + " on " + gpu.target);

      std::vector<uint32_t> code(instruction.words().begin(), instruction.words().end());
      code.insert(code.end(), tail.begin(), tail.end());
      TestWave wave(gpu, code, sim::Engine::interpreter);
      const ir::Block& block = wave.first_block(kDefaultMode).code;
      const std::span ops = block.ops_of(block.steps.front());
      if (std::ranges::none_of(ops, needs_audit)) continue;
      for (WaveState state : scenes) {
        state.scalars[sim::slot::kExec] = 0xf0ff'ff3c;
        state.scalars[sim::slot::kM0] = form.operation->unit == isa::Unit::lds ? 0xffff : 2;
        wave.run(state, [&] {
          EffectsAudit audit(wave);
          for (const ir::Op& op : ops) {
            if (std::holds_alternative<ir::Sync>(op) || !audit.check(op)) break;
            audited += needs_audit(op);
          }
        });
      }
    }
  }
  EXPECT_GT(audited, 3000);
}

}  // namespace
}  // namespace gfxsim::test
