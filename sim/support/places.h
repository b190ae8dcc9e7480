#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

/// Reads the names that users give to places in a launch. Each function throws InputError on any
/// other text.
namespace gfxsim::sim {

/// Reads `X[,Y[,Z]]`.
std::array<uint32_t, 3> parse_workgroup(std::string_view text);

/// Reads the index of a wave in its workgroup.
uint32_t parse_wave(std::string_view text);

/// Reads an offset in bytes from the kernel's entry. It may be negative, since a callee may lie
/// before that.
int64_t parse_offset(std::string_view text);

/// Reads `FIRST[..LAST]`, a range of offsets or lanes that includes both ends.
std::pair<int64_t, int64_t> parse_range(std::string_view text);

}  // namespace gfxsim::sim
