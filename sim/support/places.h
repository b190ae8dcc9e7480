#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

/// How users name places in a launch. Each function throws InputError on any other text.
namespace gfxsim::sim {

/// `X[,Y[,Z]]`.
std::array<uint32_t, 3> parse_workgroup(std::string_view text);

/// `N`, of a wave in its workgroup.
uint32_t parse_wave(std::string_view text);

/// `[-]N`, in bytes from the kernel's entry. A callee may lie before that.
int64_t parse_offset(std::string_view text);

/// `FIRST[..LAST]`, of offsets or lanes, with both included.
std::pair<int64_t, int64_t> parse_range(std::string_view text);

}  // namespace gfxsim::sim
