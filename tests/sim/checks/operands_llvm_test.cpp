// An instruction breaks a rule exactly if LLVM's assembler refuses it, but for known differences.

#include <cstdlib>
#include <map>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "sim/checks/encoding/check.h"
#include "tests/decoder/sampler.h"
#include "tests/sim/checks/operands_differences.h"
#include "tests/sim/checks/variations.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

unsigned samples_for_each_gpu() {
  const char* asked = std::getenv("GFXSIM_OPERAND_SAMPLES");
  return asked != nullptr ? std::stoul(asked) : 1500;
}

/// The forms by layout, so that a rare layout is drawn as often as the thousands of VOPD pairs.
std::vector<std::vector<const decoder::Descriptor*>> families_of(const decoder::Decoder& decoder) {
  std::map<const isa::Layout*, std::vector<const decoder::Descriptor*>> by_layout;
  for (const decoder::Descriptor& form : decoder.descriptors()) {
    by_layout[form.layout].push_back(&form);
  }
  std::vector<std::vector<const decoder::Descriptor*>> families;
  families.reserve(by_layout.size());
  for (auto& [layout, forms] : by_layout) families.push_back(std::move(forms));
  return families;
}

class Comparison {
 public:
  explicit Comparison(const Gpu& gpu)
      : decoder_(isa::target_named(gpu.target), gpu.wave_size),
        llvm_(gpu.target, gpu.wave_size),
        families_(families_of(decoder_)) {}

  /// Changes from one to three fields of a plain instruction. False if that tells nothing.
  bool try_one() {
    const decoder::Descriptor& form = *pick(pick(families_));
    const std::vector<Variation> variations = variations_of(form);
    decoder::Words words = plain_instruction(form);
    for (unsigned left = 1 + sampler_.below(5) / 2; left > 0 && !variations.empty(); --left) {
      pick(variations).apply(words);
    }
    decoder::Instruction instruction;
    if (decoder_.decode(words, instruction) != decoder::DecodeStatus::ok) return false;
    const Verdict verdict = assembler_verdict(llvm_, instruction);
    if (verdict == Verdict::unspellable) return false;

    std::vector<sim::Finding> found;
    sim::encoding::check_encoding(instruction, kEveryRegister, found);
    if (verdict == Verdict::refused) {
      EXPECT_TRUE(!found.empty() || only_llvm_refuses(instruction))
          << "only LLVM refuses, on " << instruction.target().name << ": " << to_text(instruction);
      return true;
    }
    for (const sim::Finding& finding : found) {
      EXPECT_TRUE(only_llvm_accepts(instruction, finding))
          << "only LLVM accepts, on " << instruction.target().name << ": " << to_text(instruction)
          << " // " << finding.message;
    }
    return true;
  }

 private:
  static constexpr sim::KernelDescriptor kEveryRegister{
      .vgpr_count = 1024, .sgpr_count = 128, .accum_offset = 256};

  template <class T>
  const T& pick(const std::vector<T>& all) {
    return all[sampler_.below(all.size())];
  }

  decoder::Decoder decoder_;
  LlvmOracle llvm_;
  std::vector<std::vector<const decoder::Descriptor*>> families_;
  Sampler sampler_{1};
};

TEST(OperandRules, AgreeWithLlvmsAssembler) {
  const unsigned samples = samples_for_each_gpu();
  for (const Gpu& gpu : representative_gpus()) {
    Comparison comparison(gpu);
    unsigned compared = 0;
    for (unsigned i = 0; i < samples; ++i) compared += comparison.try_one();
    EXPECT_GT(compared, samples / 2) << gpu.target;
  }
}

}  // namespace
}  // namespace gfxsim::test
