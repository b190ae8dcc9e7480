#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/loader/bare_kernel.h"
#include "sim/runtime/device.h"
#include "tests/sim/execution/test_wave.h"

namespace gfxsim::test {

/// One workgroup of wave64 code, which finds the address of a buffer in s[0:1].
struct RawLaunch {
  struct Outcome : sim::LaunchResult {
    std::vector<uint32_t> words;  // of the buffer

    std::vector<std::string_view> rules() const {
      std::vector<std::string_view> all;
      all.reserve(findings.size());
      for (const sim::Finding& finding : findings) all.push_back(finding.rule);
      return all;
    }
  };

  std::string target = "gfx942";
  unsigned waves = 1;
  uint32_t lds_bytes = 256;
  std::vector<uint32_t> words = std::vector<uint32_t>(64);
  bool is_compiled = false;
  sim::RunOptions options{.max_instructions = 1'000'000, .checks = {}};

  Outcome run(const std::string& program) const {
    std::string error;
    const auto assembled =
        assemble_program("s_load_dwordx2 s[0:1], s[0:1], 0\n s_waitcnt lgkmcnt(0)\n" + program,
                         {target, 64}, &error);
    if (!assembled) throw std::runtime_error(error);
    sim::CodeObject code = sim::read_raw_code({.bytes = std::as_bytes(std::span(*assembled))},
                                              sim::TargetId::parse(target), true);
    code.compiled = is_compiled;

    sim::Device device;
    const sim::Module module =
        device.load(std::make_shared<const sim::CodeObject>(std::move(code)));
    const sim::Region& buffer = device.memory().allocate(4 * words.size(), "the buffer");
    std::memcpy(buffer.host, words.data(), buffer.size);
    sim::Launch launch{.block = {64 * uint64_t{waves}, 1, 1},
                       .dynamic_lds_bytes = lds_bytes,
                       .stack_bytes = 64,
                       .arguments = {sim::PointerArgument{buffer.base}}};
    launch.set_grid({1, 1, 1});
    Outcome outcome{device.launch(module, module.code->kernels.front(), launch, options), words};
    std::memcpy(outcome.words.data(), buffer.host, buffer.size);
    return outcome;
  }
};

}  // namespace gfxsim::test
