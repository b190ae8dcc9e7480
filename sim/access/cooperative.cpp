#include "sim/access/cooperative.h"

#include <array>
#include <mutex>

namespace gfxsim::sim {
namespace {

constexpr unsigned kAtomicBytes = 128;
constexpr unsigned kLockCount = 64;

struct alignas(64) LineLock : std::mutex {};
std::array<LineLock, kLockCount> line_locks;

}  // namespace

void access_cooperatively(Wave& wave, const VectorAccess& access) {
  uint64_t needed = 0;
  for_each_lane(wave.lane_mask(access.mask), [&](unsigned lane) {
    const uint64_t line = (access.address(wave, lane) + access.offset) / kAtomicBytes;
    needed |= uint64_t{1} << line % kLockCount;
  });
  // Always in the same order, so that no two threads wait for each other.
  std::array<std::unique_lock<std::mutex>, kLockCount> held;
  for_each_lane(needed, [&](unsigned i) { held[i] = std::unique_lock<std::mutex>(line_locks[i]); });
  (access.kind == isa::AccessKind::load ? load_lane_by_lane : store_lane_by_lane)(wave, access);
}

}  // namespace gfxsim::sim
