// Holds the shadows of any instruction against what it really does to the values.

#include <algorithm>
#include <cstdlib>

#include <gtest/gtest.h>

#include "decoder/printer.h"
#include "sim/analysis/footprint.h"
#include "sim/checks/uninit/bit_rules.h"
#include "sim/checks/uninit/group_shadow.h"
#include "tests/decoder/sampler.h"
#include "tests/sim/execution/random_words.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

using sim::uninit::GroupShadow;
using sim::uninit::kAllBits;
namespace slot = sim::slot;

/// One form in so many is tried, which keeps the test quick. GFXSIM_EVERY_FORM tries all.
const unsigned kStride = std::getenv("GFXSIM_EVERY_FORM") != nullptr ? 1 : 24;

/// Every word that has a shadow: the scalars, the vector registers, then LDS.
std::vector<uint32_t*> words_of(WaveState& state) {
  std::vector<uint32_t*> words;
  for (std::vector<uint32_t>* part : {&state.scalars, &state.vectors, &state.lds}) {
    for (uint32_t& word : *part) words.push_back(&word);
  }
  return words;
}

/// One instruction, run with any of its bits unwritten.
class Trial {
 public:
  Trial(const Gpu& gpu, std::span<const uint32_t> code)
      : wave_(gpu, code, sim::Engine::interpreter, {"uninit"}) {}

  /// Updates both. False after a fault.
  bool run(WaveState& state, WaveState& unwritten) {
    const auto fault = wave_.run(state, [&] { exchange(unwritten, true); });
    exchange(unwritten, false);
    return !fault;
  }

  /// Random addresses overrun LDS, which is not this check's concern.
  std::vector<sim::Finding> findings() const {
    std::vector<sim::Finding> found = wave_.group().tally->findings();
    std::erase_if(found, [](const sim::Finding& finding) { return finding.check == "bounds"; });
    return found;
  }

 private:
  void exchange(WaveState& unwritten, bool into_shadow) const {
    auto& shadow = static_cast<GroupShadow&>(*wave_.group().watches.back());
    const auto in_frame = [&](sim::Slot word, uint32_t& bits) {
      if (into_shadow) shadow.frames[0].set_word(word, bits, {});
      bits = shadow.frames[0].unwritten_bits(word);
    };
    for (size_t i = 0; i < unwritten.scalars.size(); ++i) in_frame(i, unwritten.scalars[i]);
    const sim::FrameLayout& layout = shadow.context.layout;
    const bool has_agprs = shadow.context.target.has(isa::Feature::accumulation_registers);
    const size_t vgpr_words = WaveState::kVgprs * unwritten.lanes;
    for (size_t i = 0; i < (has_agprs ? unwritten.vectors.size() : vgpr_words); ++i) {
      in_frame(i < vgpr_words ? layout.vgpr(0) + i : layout.agpr(0) + i - vgpr_words,
               unwritten.vectors[i]);
    }
    for (size_t i = 0; i < unwritten.lds.size(); ++i) {
      if (into_shadow) shadow.lds.set(4 * i, 4, unwritten.lds[i], {});
      unwritten.lds[i] = shadow.lds.unwritten_bits(4 * i, 4);
    }
  }

  TestWave wave_;
};

/// For an access, the registers hold addresses of one kind or another, so that many succeed.
WaveState state_for(const decoder::Instruction& instruction, RandomWords& random) {
  WaveState state(instruction.wave_size());
  std::ranges::generate(state.scalars, std::ref(random));
  const isa::Unit unit = instruction.operation().unit;
  if (unit == isa::Unit::lds || unit == isa::Unit::vmem || unit == isa::Unit::smem) {
    const auto pointer = [](size_t i) { return TestWave::buffer_address() >> (i % 2 * 32); };
    const uint32_t halves[] = {uint32_t(pointer(0)), uint32_t(pointer(1))};
    const bool are_pointers = unit == isa::Unit::vmem && random.below(3) == 0;
    for (size_t i = 0; i < state.scalars.size(); ++i) state.scalars[i] = halves[i % 2];
    for (size_t i = 0; i < state.vectors.size(); ++i)
      state.vectors[i] = are_pointers ? halves[i / state.lanes % 2] : 16 * random.below(64);
  }
  state.scalars[slot::kM0] = unit == isa::Unit::lds ? 0 : random.below(4);
  state.scalars[slot::kScc] = -random.below(2);
  state.scalars[slot::kExec] = random.mask();
  state.scalars[slot::kExec + 1] = random.mask();
  return state;
}

WaveState all_written(unsigned lanes) {
  WaveState unwritten(lanes);
  for (uint32_t* word : words_of(unwritten)) *word = 0;
  return unwritten;
}

void set_register(WaveState& unwritten, unsigned number, auto bits) {
  if (number < unwritten.scalars.size()) {
    unwritten.scalars[number] = bits();
    return;
  }
  const bool is_agpr = number >= sim::kFirstAgpr;
  number -= is_agpr ? sim::kFirstAgpr : sim::kFirstVgpr;
  for (unsigned lane = 0; lane < unwritten.lanes; ++lane)
    unwritten.vector(number + (is_agpr ? WaveState::kVgprs : 0), lane) = bits();
}

void for_each_register(std::span<const sim::RegisterUse> uses, auto visit) {
  for (const sim::RegisterUse& use : uses) {
    for (unsigned number = use.first; number < use.end(); ++number) visit(number);
  }
}

/// Whether a WaveState has all its registers, and its scalar tuples are aligned.
bool fits(const decoder::Instruction& instruction) {
  const sim::Footprint footprint(instruction);
  const auto is_inside = [](const sim::RegisterUse& use) {
    if (!use.is_vector()) return use.count == 1 || (use.first % 2 == 0 && use.end() <= slot::kScc);
    return use.end() <= (use.is_agpr() ? sim::kFirstAgpr + WaveState::kAgprs
                                       : sim::kFirstVgpr + WaveState::kVgprs);
  };
  return std::ranges::all_of(footprint.reads(), is_inside) &&
         std::ranges::all_of(footprint.writes(), is_inside);
}

/// Calls `test(trial, instruction, random)` for a sample of every GPU's forms.
void for_each_instruction(auto test) {
  Sampler sampler(1);
  RandomWords random(1);
  for (const Gpu& gpu : representative_gpus()) {
    const decoder::Decoder decoder(isa::target_named(gpu.target), gpu.wave_size);
    const uint32_t end = assemble_program("", gpu).value().front();
    for (const decoder::Descriptor& form : decoder.descriptors()) {
      if (sampler.below(kStride) != 0) continue;
      decoder::Instruction instruction;
      bool is_usable = false;
      for (unsigned tries = 0; tries < 8 && !is_usable; ++tries) {
        const auto status = decoder.decode(sampler.plausible(form), instruction);
        is_usable = status == decoder::DecodeStatus::ok && fits(instruction);
      }
      if (!is_usable) continue;
      SCOPED_TRACE(decoder::to_text(instruction) + " on " + gpu.target);
      std::vector<uint32_t> code(instruction.words().begin(), instruction.words().end());
      code.push_back(end);
      Trial trial(gpu, code);
      test(trial, instruction, random);
    }
  }
}

/// The manual lists these among the check's limits.
bool hides_unwritten_bits(const isa::Operation& operation) {
  const auto named = [&](std::string_view part) {
    return operation.name.find(part) != std::string_view::npos;
  };
  return std::ranges::any_of(
      std::array{"_format_", "image_", "s_getreg", "s_setreg", "s_set_gpr_idx", "s_subvector",
                 "s_alloc_vgpr", "s_barrier_signal_isfirst", "_gs_reg", "ds_ordered_count"},
      named);
}

TEST(UninitOfAnyInstruction, AWrittenBitNeverDependsOnAnUnwrittenOne) {
  unsigned compared = 0;
  for_each_instruction(
      [&](Trial& trial, const decoder::Instruction& instruction, RandomWords& random) {
        if (hides_unwritten_bits(instruction.operation())) return;
        constexpr uint32_t kParts[] = {0, 0, 0, kAllBits, 0xffff, 0xffff'0000, 0xff00, 0x8000'0001};
        const auto part = [&] { return kParts[random.below(std::size(kParts))]; };
        WaveState unwritten = all_written(instruction.wave_size());
        const auto spoil = [&](unsigned number) {
          if (random.below(2) == 0) set_register(unwritten, number, part);
        };
        const sim::Footprint footprint(instruction);
        for_each_register(footprint.reads(), spoil);
        for_each_register(footprint.writes(), spoil);
        std::ranges::generate(unwritten.lds, part);
        for (const sim::Slot word : {slot::kM0, slot::kExec, sim::Slot(slot::kExec + 1)})
          unwritten.scalars[word] = 0;
        unwritten.scalars[slot::kScc] = -random.below(2);

        WaveState one = state_for(instruction, random);
        WaveState other = one;
        const auto masks = words_of(unwritten);
        const auto ones = words_of(one);
        const auto others = words_of(other);
        for (size_t i = 0; i < masks.size(); ++i) {
          if (*masks[i] != 0) *others[i] ^= *masks[i] & (i == slot::kScc ? kAllBits : random());
        }
        WaveState other_unwritten = unwritten;
        if (!trial.run(one, unwritten) || !trial.run(other, other_unwritten)) return;
        if (!trial.findings().empty()) return;
        ++compared;
        for (size_t i = 0; i < masks.size(); ++i)
          ASSERT_EQ((*ones[i] ^ *others[i]) & ~*masks[i], 0) << "in word " << i;
      });
  EXPECT_GT(compared, 1000);
}

TEST(UninitOfAnyInstruction, WrittenSourcesGiveWrittenResults) {
  unsigned changed = 0;
  for_each_instruction([&](Trial& trial, const decoder::Instruction& instruction,
                           RandomWords& random) {
    // These touch what a WaveState lacks, or registers that they do not name.
    const std::string_view name = instruction.operation().name;
    if (name.starts_with("scratch_") || name.ends_with("_fork")) return;
    WaveState unwritten = all_written(instruction.wave_size());
    std::ranges::fill(unwritten.scalars, kAllBits);
    std::ranges::fill(unwritten.vectors, kAllBits);
    for (const sim::Slot pair : {slot::kExec, slot::kXnackMask})  // as when a wave starts
      std::fill_n(&unwritten.scalars[pair], 2, 0);
    for_each_register(sim::Footprint(instruction).reads(),
                      [&](unsigned number) { set_register(unwritten, number, [] { return 0; }); });

    WaveState before = state_for(instruction, random);
    before.scalars[slot::kM0] = 0;
    WaveState after = before;
    if (!trial.run(after, unwritten)) return;
    for (const sim::Finding& finding : trial.findings()) ADD_FAILURE() << finding.message;
    const auto masks = words_of(unwritten);
    const auto befores = words_of(before);
    const auto afters = words_of(after);
    for (size_t i = 0; i < masks.size(); ++i) {
      if (*befores[i] == *afters[i]) continue;
      ++changed;
      ASSERT_EQ((*befores[i] ^ *afters[i]) & *masks[i], 0) << "in word " << i;
    }
  });
  EXPECT_GT(changed, 1000);
}

}  // namespace
}  // namespace gfxsim::test
