#include "sim/access/vector_access.h"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace gfxsim::sim {
namespace {

/// Calls `move` with each word of the registers, and the place and count of its bytes in memory.
void for_each_word(Wave& wave, const VectorAccess& access, auto move) {
  const uint64_t mask = wave.lane_mask(access.mask);
  std::array<Location, 64> locations;
  for_each_lane(mask, [&](unsigned lane) { locations[lane] = access.locate(wave, lane); });
  for_each_lane(mask, [&](unsigned lane) {
    for (unsigned i = 0; i < access.bytes; i += 4) {
      move(wave.frame[access.data + i / 4 * wave.lanes() + lane], locations[lane], i,
           std::min(access.bytes - i, 4U));
    }
  });
}

// A whole dword moves in one piece, because an atomic load or store is the same instruction.
bool is_whole_dword(const Location& location, unsigned count) {
  return count == 4 && location.skew == 0;
}

}  // namespace

void load_lane_by_lane(Wave& wave, const VectorAccess& access) {
  for_each_word(wave, access,
                [&](uint32_t& word, const Location& from, unsigned first, unsigned count) {
                  if (is_whole_dword(from, count)) {
                    std::memcpy(&word, &from[first], 4);
                    return;
                  }
                  word = 0;
                  for (unsigned i = 0; i < count; ++i)
                    word |= std::to_integer<uint32_t>(from[first + i]) << (8 * i);
                  if (count < 4) word = extend(access, word);
                });
}

void store_lane_by_lane(Wave& wave, const VectorAccess& access) {
  for_each_word(wave, access,
                [](uint32_t word, const Location& to, unsigned first, unsigned count) {
                  if (is_whole_dword(to, count)) {
                    std::memcpy(&to[first], &word, 4);
                    return;
                  }
                  for (unsigned i = 0; i < count; ++i)
                    to[first + i] = static_cast<std::byte>(word >> (8 * i));
                });
}

void enforce_m0_limit(const Wave& wave, const VectorAccess& access, uint32_t limit) {
  for_each_lane(wave.lane_mask(access.mask), [&](unsigned lane) {
    const uint64_t address = static_cast<uint32_t>(access.address(wave, lane) + access.offset);
    if (address + access.bytes <= limit) return;
    address_fault({address, access.bytes, access.kind, access.site, lane}, "LDS",
                  fmt::format("past the {} bytes that M0 allows; set M0 to -1 first", limit));
  });
}

}  // namespace gfxsim::sim
