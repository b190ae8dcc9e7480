#include "sim/access/locate.h"

#include <fmt/format.h>

#include "sim/state/align.h"
#include "sim/state/fault.h"

namespace gfxsim::sim {
namespace {

using isa::AccessKind;

/// Compilers widen aligned loads, so one that starts in bounds may end in the last line.
bool fits(const Request& request, uint64_t offset, uint64_t size) {
  const uint64_t end = request.kind == AccessKind::load ? align_up(size, kLineBytes) : size;
  return offset < size && offset + request.bytes <= end;
}

void check_local(const Request& request, uint64_t size, std::string_view space,
                 std::string_view owner) {
  if (fits(request, request.address, size)) return;
  const auto as_signed = static_cast<int32_t>(request.address);
  const std::string whole = fmt::format("the {}'s {} bytes of {}", owner, size, space);
  if (as_signed < 0) {
    address_fault(request, space,
                  fmt::format("{} bytes before the start of {}", -int64_t{as_signed}, whole));
  }
  address_fault(
      request, space,
      fmt::format("{} bytes past the end of {}", request.address + request.bytes - size, whole));
}

}  // namespace

void address_fault(const Request& request, std::string_view space, std::string_view why) {
  const char* what = request.kind == AccessKind::load    ? "load from"
                     : request.kind == AccessKind::store ? "store to"
                                                         : "atomic at";
  throw WaveFault{FaultKind::address,
                  fmt::format("a {}-byte {} {}{}address {:#x} is {}", request.bytes, what, space,
                              space.empty() ? "" : " ", request.address, why),
                  request.lane};
}

std::byte* locate_global_slowly(const Wave& wave, const Region& region, const Request& request) {
  const uint64_t offset = request.address - region.base;
  if (!fits(request, offset, region.size)) {
    const Memory& memory = wave.group->regions.memory();
    address_fault(request, "", memory.describe_miss(request.address, request.bytes));
  }
  if (request.kind != AccessKind::load && !region.writable) {
    address_fault(request, "", fmt::format("in {}, which is read-only", region.name));
  }
  return region.host + offset;
}

std::byte* locate_lds_slowly(const Wave& wave, const Request& request) {
  check_local(request, wave.group->lds.size(), "LDS", "workgroup");
  return wave.group->lds.data() + request.address;
}

Location locate_scratch(const Wave& wave, const Request& request) {
  check_local(request, wave.group->scratch_bytes, "scratch", "work-item");
  const unsigned stride = 4 * wave.lanes();
  const unsigned skew = request.address % 4;
  wave.group->note_scratch_use(request.address + request.bytes);
  return {wave.scratch + request.address / 4 * stride + 4 * request.lane.value_or(0) + skew, stride,
          skew};
}

}  // namespace gfxsim::sim
