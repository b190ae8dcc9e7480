#include "sim/debug/memory.h"

#include <algorithm>

#include "isa/error.h"
#include "sim/support/text.h"

namespace gfxsim::sim::debug {
namespace {

void check_bounds(uint64_t offset, uint64_t size, uint64_t limit, std::string_view what) {
  if (offset <= limit && size <= limit - offset) return;
  throw InputError("cannot read {} at byte {} of {}, which has {}", counted(size, "byte"), offset,
                   what, limit);
}

}  // namespace

Address resolve_flat(Address address) {
  for (const auto& [aperture, space] :
       {std::pair(kSharedAperture, Space::lds), std::pair(kPrivateAperture, Space::scratch)}) {
    if (address.offset >> 32 == aperture &&
        (address.space == Space::global || address.space == space))
      return {space, static_cast<uint32_t>(address.offset)};
  }
  return address;
}

const TrackedWave& LaneMemory::required_wave() const {
  if (wave == nullptr) throw InputError("the launch has ended, so only global memory is left");
  return *wave;
}

std::vector<std::byte> LaneMemory::read(Address address, uint64_t size) const {
  const auto [space, offset] = address;
  std::vector<std::byte> bytes(size);
  if (space == Space::global) {
    const Region* region = context.memory.find(offset);
    if (region == nullptr) {
      throw InputError("cannot read {:#x}: {}", offset, context.memory.describe_miss(offset, size));
    }
    check_bounds(offset - region->base, size, region->size, region->name);
    std::copy_n(region->host + (offset - region->base), size, bytes.begin());
  } else if (space == Space::lds) {
    const std::span<const std::byte> lds = required_wave().group->lds;
    check_bounds(offset, size, lds.size(), "LDS");
    std::copy_n(lds.data() + offset, size, bytes.begin());
  } else {
    check_bounds(offset, size, required_wave().group->scratch_bytes_per_lane, "the lane's scratch");
    // The lanes' scratch is interleaved by dwords.
    for (uint64_t at = offset; std::byte& byte : bytes) {
      byte = wave->state->scratch[(at / 4 * wave->state->lanes() + lane) * 4 + at % 4];
      ++at;
    }
  }
  return bytes;
}

}  // namespace gfxsim::sim::debug
