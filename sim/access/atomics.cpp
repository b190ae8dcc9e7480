#include "sim/access/atomics.h"

#include <atomic>
#include <cstring>

namespace gfxsim::sim {
namespace {

template <class T>
T read_rows(const Wave& wave, Slot first, unsigned lane) {
  uint64_t value = wave.frame[first + lane];
  if constexpr (sizeof(T) == 8) value |= uint64_t{wave.frame[first + wave.lanes() + lane]} << 32;
  return value;
}

/// Memory that other host threads share.
template <class T>
T update_shared(std::byte* host, auto update) {
  const std::atomic_ref<T> word(*reinterpret_cast<T*>(host));
  T old = word.load();
  for (T wanted = update(old); wanted != old && !word.compare_exchange_weak(old, wanted);) {
    wanted = update(old);
  }
  return old;
}

/// LDS and scratch, which only the workgroup's own thread touches.
template <class T>
T update_private(const Location& location, auto update) {
  uint64_t old = 0;
  for (unsigned i = 0; i < sizeof(T); i += 4) {
    uint32_t word;
    std::memcpy(&word, location.first + i / 4 * location.word_stride, 4);
    old |= uint64_t{word} << (8 * i);
  }
  const uint64_t updated = update(old);
  for (unsigned i = 0; i < sizeof(T); i += 4) {
    const uint32_t word = updated >> (8 * i);
    std::memcpy(location.first + i / 4 * location.word_stride, &word, 4);
  }
  return old;
}

template <class T>
void perform_as(Wave& wave, const Atomic atomic) {
  const VectorAccess& access = atomic.access;
  const uint64_t mask = wave.lane_mask(access.mask);
  std::array<std::byte*, 64> hosts;
  uint64_t shared = 0;
  uint64_t interleaved = 0;
  for_each_lane(mask, [&](unsigned lane) {
    const uint64_t address = access.address(wave, lane);
    const isa::AddressSpace space = access.space_at(address);
    hosts[lane] = access.locate(wave, lane).first;
    if ((address + access.offset) % sizeof(T) != 0) {
      const uint64_t shown =
          access.is_local() ? uint32_t(address + access.offset) : address + access.offset;
      address_fault({shown, sizeof(T), access.kind, access.site, lane}, "",
                    "not aligned to its size");
    }
    shared |= uint64_t{space == isa::AddressSpace::global} << lane;
    interleaved |= uint64_t{space == isa::AddressSpace::scratch} << lane;
  });

  for_each_lane(mask, [&](unsigned lane) {
    const auto update = [&, value = read_rows<T>(wave, access.data, lane),
                         second = read_rows<T>(wave, atomic.second, lane)](T old) -> T {
      return atomic.update(old, value, second);
    };
    const unsigned stride = (interleaved >> lane & 1) != 0 ? 4 * wave.lanes() : 4;
    const uint64_t old = (shared >> lane & 1) != 0
                             ? update_shared<T>(hosts[lane], update)
                             : update_private<T>({hosts[lane], stride}, update);
    for (unsigned word = 0; atomic.result && word < sizeof(T) / 4; ++word) {
      wave.frame[*atomic.result + word * wave.lanes() + lane] = old >> (32 * word);
    }
  });
}

}  // namespace

void perform(Wave& wave, const Atomic& atomic) {
  if (atomic.access.bytes == 8) {
    perform_as<uint64_t>(wave, atomic);
  } else {
    perform_as<uint32_t>(wave, atomic);
  }
}

}  // namespace gfxsim::sim
