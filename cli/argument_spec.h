#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "cli/scalar_type.h"
#include "sim/runtime/launch.h"

namespace gfxsim::cli {

/// A buffer given as `in`, `out` or `inout`. Without an input, it is `count` zeros of the
/// argument's type.
struct BufferSpec {
  std::optional<std::filesystem::path> input;
  std::optional<std::filesystem::path> output;
  uint64_t count = 0;
  bool raw = false;  // its files are bare bytes, whatever their names and contents
};

struct AliasSpec {
  uint64_t argument = 0;
  uint64_t offset = 0;
};

/// One `--arg`.
struct ArgumentSpec {
  sim::Argument argument;  // a pointer is null until its buffer exists
  const ScalarType* type = nullptr;
  std::optional<BufferSpec> buffer;
  std::optional<AliasSpec> alias;
};

/// Throws InputError on a malformed SPEC.
ArgumentSpec parse_argument_spec(std::string_view text);

}  // namespace gfxsim::cli
