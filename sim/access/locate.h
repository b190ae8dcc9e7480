#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "isa/operation.h"
#include "sim/state/workgroup.h"

/// The one door from guest addresses to host memory. Each function checks, and throws a WaveFault.
/// LDS has a range check in place of faults, which is in lds_range.h.
namespace gfxsim::sim {

struct Request {
  uint64_t address;
  unsigned bytes;
  isa::AccessKind kind;
  unsigned site = 0;  // for the RegionCache
  std::optional<unsigned> lane;
  bool is_trial = false;  // a bad address then gives null, and no fault
};

/// Where one lane's bytes are. In scratch its dwords lie apart, between those of the other lanes.
struct LaneBytes {
  std::byte* first;
  unsigned word_stride;
  unsigned skew;  // of `first` from the start of its dword

  static LaneBytes at(std::byte* adjacent) { return {adjacent, 4, 0}; }

  std::byte& operator[](unsigned i) const {
    return first[(i + skew) / 4 * word_stride + (i + skew) % 4 - ptrdiff_t{skew}];
  }
};

std::byte* locate_global_slowly(const Wave& wave, const Region& region, const Request& request);

inline std::byte* locate_global(const Wave& wave, const Request& request) {
  const Region& region = wave.group->regions.find(request.site, request.address);
  const uint64_t offset = request.address - region.base;
  const bool allowed = request.kind == isa::AccessKind::load || region.writable;
  if (offset < region.size && offset + request.bytes <= region.size && allowed) [[likely]] {
    return region.host + offset;
  }
  return locate_global_slowly(wave, region, request);
}

/// `share` is as in M0: the base in its upper half, and the size in its lower.
std::byte* locate_gds(const Wave& wave, const Request& request, uint32_t share);
inline uint64_t gds_base(uint32_t share) { return share >> 16 & ~3U; }

/// The address is 32 bits wide.
LaneBytes locate_scratch(const Wave& wave, const Request& request);

/// The address is a GlobalScratchAddress.
LaneBytes locate_global_scratch(const Wave& wave, const Request& request);

/// Faults if the address is no multiple of the size. A trial gives false instead.
bool require_alignment(const Request& request);

/// "a 4-byte load from SPACE address 0x100 is WHY"
std::string describe_request(const Request& request, std::string_view space, std::string_view why);

/// Where a 32-bit address lies that does not fit in `size` bytes: "4 bytes past the end of WHOLE".
std::string describe_local_miss(const Request& request, uint64_t size, std::string_view whole);

[[noreturn]] void address_fault(const Request& request, std::string_view space,
                                std::string_view why);

}  // namespace gfxsim::sim
