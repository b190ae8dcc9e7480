// Enumerated from the tables, so that no operation can execute without a test.

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fnmatch.h>
#include <gtest/gtest.h>

#include "sim/lowering/lower.h"
#include "tests/sim/execution/case_file.h"

namespace gfxsim::test {
namespace {

using Names = std::set<std::string_view>;

void add_operations(std::span<const uint32_t> code, const Gpu& gpu, Names& names) {
  const decoder::Decoder decoder(isa::target_named(gpu.target), gpu.wave_size);
  for (decoder::Instruction instruction;
       decoder.decode(code, instruction) == decoder::DecodeStatus::ok;) {
    names.insert(instruction.operation().name);
    for (unsigned half = 0; instruction.descriptor().is_pair() && half < 2; ++half) {
      names.insert(instruction.half(half).operation().name);
    }
    code = code.subspan(instruction.words().size());
  }
}

TEST(Coverage, EveryOperationThatExecutesHasACase) {
  Names tested;
  std::vector<std::string> patterns;
  for (const std::filesystem::path& file : case_files()) {
    std::ranges::copy(read_covered(file), std::back_inserter(patterns));
    for (const Case& test : read_cases(file)) {
      for (const Gpu& gpu : representative_gpus()) {
        const auto code = test.is_for(gpu) ? assemble_program(test.program, gpu) : std::nullopt;
        if (code) add_operations(*code, gpu, tested);
      }
    }
  }

  Names untested;
  for (const isa::Operation& operation : isa::operations()) {
    const auto matches = [name = std::string(operation.name)](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (sim::support_for(operation) != sim::Support::unsupported &&
        !tested.contains(operation.name) && std::ranges::none_of(patterns, matches)) {
      untested.insert(operation.name);
    }
  }
  EXPECT_TRUE(untested.empty()) << fmt::format("{}", fmt::join(untested, " "));
}

}  // namespace
}  // namespace gfxsim::test
