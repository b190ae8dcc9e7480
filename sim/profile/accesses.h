#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "isa/timing.h"
#include "sim/access/event.h"
#include "sim/profile/profile.h"

/// Measures how well the addresses of an instruction's lanes suit the banks of LDS and the lines of
/// a cache.
namespace gfxsim::sim::profile {

/// Counts the passes that an access to LDS takes. Lanes that want the same dword share a pass,
/// unless the access is atomic.
Usage lds_passes(const isa::LdsBanks& banks, const AccessEvent& event);

/// The bytes that one instruction touches through a cache.
class CachedBytes {
 public:
  /// The access must be to global or scratch memory.
  void add(const AccessEvent& event, unsigned wave_size);

  /// Counts the cache lines that the bytes lie in, and starts afresh.
  Usage take_lines(unsigned line_bytes);

 private:
  std::vector<std::pair<uint64_t, uint64_t>> ranges_;  // Each range excludes its end.
};

}  // namespace gfxsim::sim::profile
