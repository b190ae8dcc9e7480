#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/sim/arithmetic/numbers.h"
#include "tests/sim/execution/test_wave.h"

/// Runs a program on many sets of sources, one in each lane.
namespace gfxsim::test {

using Sample = std::array<uint64_t, 3>;

/// The same ones every time.
std::vector<Sample> draw_samples(std::span<const NumberType> sources, size_t count);

/// `program` finds its sources in v[0:1], v[2:3] and v[4:5], and leaves its result in v[0:1].
/// Throws if it does not assemble, or faults.
std::vector<uint64_t> results_of(const std::string& program, const Gpu& gpu,
                                 std::span<const Sample> samples, uint32_t mode = kDefaultMode);

/// Makes a program for wave64 from scalar code, which has the same registers in `s` for `v`.
std::string for_each_lane(const std::string& scalar_code);

}  // namespace gfxsim::test
