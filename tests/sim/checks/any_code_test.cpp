// Whatever its fields and registers hold, an instruction cannot upset a check. Under the
// sanitizers this finds an index that runs past a table or a shadow.

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "decoder/printer.h"
#include "sim/analysis/footprint.h"
#include "sim/checks/static_check.h"
#include "sim/loader/bare_kernel.h"
#include "sim/runtime/device.h"
#include "tests/decoder/sampler.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {
namespace {

using Code = std::vector<uint32_t>;

/// Makes up kernels for one target.
class KernelMaker {
 public:
  explicit KernelMaker(const Gpu& gpu) : gpu_(gpu) {
    std::string text;
    for (unsigned i = 0; i < kSgprs; ++i) text += fmt::format("s_mov_b32 s{}, 1234\n", i);
    for (unsigned i = 0; i < kVgprs; ++i) text += fmt::format("v_mov_b32 v{}, 1234\n", i);
    moves_ = assemble_program(text + "s_mov_b32 m0, 1234", gpu).value();
  }

  /// One of about every `stride` forms, with any bits in its fields. Plain vector forms are many
  /// and alike, so fewer of those.
  std::vector<decoder::Instruction> instructions(unsigned stride) {
    const decoder::Decoder decoder(isa::target_named(gpu_.target), gpu_.wave_size);
    std::vector<decoder::Instruction> all;
    for (const decoder::Descriptor& form : decoder.descriptors()) {
      const bool is_common = form.operation->unit == isa::Unit::valu;
      if (sampler_.below(is_common ? 8 * stride : stride) != 0) continue;
      const decoder::Words words =
          sampler_.below(2) == 0 ? sampler_.plausible(form) : sampler_.arbitrary(form);
      decoder::Instruction made;
      if (decoder.decode(words, made) == decoder::DecodeStatus::ok) all.push_back(made);
    }
    return all;
  }

  /// It sets most of the instruction's sources to the edges of memory, and runs it twice.
  std::shared_ptr<const sim::CodeObject> kernel_for(const decoder::Instruction& instruction) {
    const auto code = std::make_shared<Code>();
    const sim::Footprint footprint(instruction);
    for (const sim::RegisterUse& use : footprint.reads()) {
      for (unsigned number = use.first; number < use.end(); ++number) set(number, *code);
    }
    for (int i = 0; i < 2; ++i) {
      code->insert(code->end(), instruction.words().begin(), instruction.words().end());
    }
    code->push_back(moves_.back());

    sim::CodeObject object =
        sim::read_raw_code({.owner = code, .bytes = std::as_bytes(std::span(*code))},
                           sim::TargetId::parse(gpu_.target), gpu_.wave_size == 64);
    if (sampler_.below(2) == 0) {
      sim::KernelDescriptor& kernel = object.kernels.front().descriptor;
      kernel.vgpr_count = 8;
      kernel.accum_offset = std::min(kernel.accum_offset, 4U);
    }
    return std::make_shared<const sim::CodeObject>(std::move(object));
  }

 private:
  static constexpr unsigned kSgprs = 102;
  static constexpr unsigned kVgprs = 256;

  void set(unsigned number, Code& code) {
    constexpr uint32_t kValues[] = {0, 0, 0, 0, 1, 60, 255, 4092, 0x8000'0000, ~3U, ~0U};
    const bool is_vgpr = number - sim::kFirstVgpr < kVgprs;
    if ((number >= kSgprs && !is_vgpr && number != sim::slot::kM0) || sampler_.below(6) == 0)
      return;
    const unsigned move = is_vgpr           ? kSgprs + number - sim::kFirstVgpr
                          : number < kSgprs ? number
                                            : kSgprs + kVgprs;
    code.insert(code.end(), {moves_[2 * move], kValues[sampler_.below(std::size(kValues))]});
  }

  Gpu gpu_;
  Sampler sampler_{1};
  Code moves_;  // of a literal into each SGPR, each VGPR and M0; then s_endpgm
};

sim::LaunchResult run(const std::shared_ptr<const sim::CodeObject>& code, sim::CheckSet checks) {
  sim::Device device;
  const sim::Kernel& kernel = code->kernels.front();
  sim::Launch launch{.block = {2 * uint64_t{kernel.descriptor.wave_size}, 1, 1},
                     .dynamic_lds_bytes = 4094,
                     .stack_bytes = 256};
  launch.set_grid({1, 1, 1});
  return device.launch(device.load(code), kernel, launch,
                       {.threads = 1, .max_instructions = 1000, .checks = checks});
}

std::string outcome(const sim::LaunchResult& result) {
  return result.fault ? result.fault->message : fmt::to_string(result.wave_instructions);
}

TEST(AnyCode, ChecksChangeNothingAndAgreeWithEachOther) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  const unsigned stride = std::getenv("GFXSIM_EVERY_FORM") != nullptr ? 1 : 4;
  for (const Gpu& gpu : representative_gpus()) {
    KernelMaker maker(gpu);
    for (const decoder::Instruction& instruction : maker.instructions(stride)) {
      SCOPED_TRACE(decoder::to_text(instruction) + " on " + gpu.target);
      const auto code = maker.kernel_for(instruction);
      const sim::LaunchResult checked = run(code, sim::CheckSet::all());
      EXPECT_EQ(outcome(checked), outcome(run(code, {})));

      // Every path includes the one that ran, unless that went to a computed address.
      const sim::StaticResult every =
          sim::check_kernel(*code, code->kernels.front(), sim::CheckSet::statics());
      if (!every.incomplete.empty() || !every.findings.empty()) continue;
      for (const sim::Finding& finding : checked.findings) {
        EXPECT_FALSE(sim::CheckSet::statics().contains(finding.check)) << finding.message;
      }
    }
  }
}

}  // namespace
}  // namespace gfxsim::test
