#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gfxsim::cli {

/// Reads instruction words as people paste them: lists, a disassembly, or llvm-mc's encodings.
/// Throws InputError on anything else.
std::vector<uint32_t> parse_words(std::string_view text);

}  // namespace gfxsim::cli
