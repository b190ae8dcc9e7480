#include "sim/access/atomics.h"

#include <array>
#include <atomic>
#include <cstring>

namespace gfxsim::sim {
namespace {

/// One lane's part of an atomic whose values are of type `T`.
template <class T>
class LaneUpdate {
 public:
  LaneUpdate(const Wave& wave, const Atomic& atomic)
      : update_(atomic.update),
        values_(wave.frame + atomic.access.data),
        seconds_(wave.frame + atomic.second),
        results_(atomic.result ? wave.frame + *atomic.result : nullptr),
        row_bytes_(4 * wave.lanes()) {}

  /// In memory that other host threads share.
  void shared(unsigned lane, std::byte* host) const {
    const std::atomic_ref<T> word(*reinterpret_cast<T*>(host));
    T old = word.load();
    for (T wanted = updated(old, lane, update_.in_memory);
         wanted != old && !word.compare_exchange_weak(old, wanted);) {
      wanted = updated(old, lane, update_.in_memory);
    }
    give_back(old, lane);
  }

  /// In LDS or scratch, which only the workgroup's own thread touches.
  void unshared(unsigned lane, const Location& location) const {
    const T old = read(location.first, location.word_stride);
    write(location.first, location.word_stride, updated(old, lane, update_.in_lds));
    give_back(old, lane);
  }

 private:
  static T read(const void* first, unsigned word_stride) {
    std::array<uint32_t, sizeof(T) / 4> words;
    for (unsigned i = 0; i < words.size(); ++i) {
      std::memcpy(&words[i], static_cast<const std::byte*>(first) + i * word_stride, 4);
    }
    return std::bit_cast<T>(words);
  }

  static void write(void* first, unsigned word_stride, T value) {
    const auto words = std::bit_cast<std::array<uint32_t, sizeof(T) / 4>>(value);
    for (unsigned i = 0; i < words.size(); ++i) {
      std::memcpy(static_cast<std::byte*>(first) + i * word_stride, &words[i], 4);
    }
  }

  T updated(T old, unsigned lane, Denormals denormals) const {
    return update_.arithmetic(old, read(values_ + lane, row_bytes_),
                              read(seconds_ + lane, row_bytes_), denormals);
  }

  void give_back(T old, unsigned lane) const {
    if (results_ != nullptr) write(results_ + lane, row_bytes_, old);
  }

  Update update_;
  const uint32_t* values_;
  const uint32_t* seconds_;
  uint32_t* results_;
  unsigned row_bytes_;
};

void with_lane_update(const Wave& wave, const Atomic& atomic, auto use) {
  if (atomic.access.bytes == 8) {
    use(LaneUpdate<uint64_t>(wave, atomic));
  } else {
    use(LaneUpdate<uint32_t>(wave, atomic));
  }
}

}  // namespace

void require_alignment(const Wave& wave, const VectorAccess& access, unsigned lane) {
  const uint64_t sum = access.address(wave, lane) + access.offset;
  const uint64_t address = access.is_local() ? static_cast<uint32_t>(sum) : sum;
  if (address % access.bytes == 0) return;
  address_fault({address, access.bytes, access.kind, access.site, lane}, "",
                "not aligned to its size");
}

void update_lane_by_lane(Wave& wave, const Atomic& atomic) {
  const VectorAccess& access = atomic.access;
  const uint64_t mask = wave.lane_mask(access.mask);
  std::array<Location, 64> locations;
  uint64_t shared = 0;
  for_each_lane(mask, [&](unsigned lane) {
    locations[lane] = access.locate(wave, lane);
    require_alignment(wave, access, lane);
    const bool is_global = access.space_at(access.address(wave, lane)) == isa::AddressSpace::global;
    shared |= uint64_t{is_global || access.in_gds} << lane;
  });
  with_lane_update(wave, atomic, [&](const auto update) {
    for_each_lane(mask, [&](unsigned lane) {
      (shared >> lane & 1) != 0 ? update.shared(lane, locations[lane].first)
                                : update.unshared(lane, locations[lane]);
    });
  });
}

void update_in_window(Wave& wave, const Atomic& atomic, std::byte* host, const uint32_t* offsets) {
  const uint64_t mask = wave.lane_mask(atomic.access.mask);
  with_lane_update(wave, atomic, [=, lds = wave.group->lds.data()](const auto update) {
    if (host == lds) {
      for_each_lane(mask, [&](unsigned lane) { update.unshared(lane, {host + offsets[lane]}); });
    } else {
      for_each_lane(mask, [&](unsigned lane) { update.shared(lane, host + offsets[lane]); });
    }
  });
}

}  // namespace gfxsim::sim
