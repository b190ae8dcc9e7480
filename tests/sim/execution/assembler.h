#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/toolchain.h"

namespace gfxsim::test {

/// LLVM's assembler in this process, which is fast enough to ask about every case on every target.
/// Nothing if it refuses the text, and then `error` says why.
std::optional<std::vector<uint32_t>> try_assemble(std::string_view text, const Gpu& gpu,
                                                  std::string* error = nullptr);

}  // namespace gfxsim::test
