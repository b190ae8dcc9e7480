// Accesses whose lanes all fall in one region, which is nearly all of them.

#include <bit>
#include <cstring>

#include "sim/access/atomics.h"
#include "sim/access/window.h"
#include "sim/semantics/define.h"
#include "sim/semantics/vocabulary/addresses.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

using primitive::kStripLanes;

constexpr uint32_t kWholeStrip = (1U << kStripLanes) - 1;
alignas(32) constexpr uint32_t kDwordSteps[] = {0, 4, 8, 12, 16, 20, 24, 28};

U32 strip_at(const void* lanes) { return U32::of(primitive::load(lanes)); }
bool all(Bit bit) { return primitive::compress_mask(bit.word) == kWholeStrip; }

/// Where every active lane's bytes are.
class WaveAccess {
 public:
  WaveAccess(Wave& wave, const VectorAccess& access)
      : wave_(wave), access_(access), mask_(wave.lane_mask(access.mask)) {}

  /// False if some lane needs the general way.
  bool locate() {
    if (mask_ == 0) return true;
    const Window window = open_window(wave_, access_, std::countr_zero(mask_));
    if (window.host == nullptr) return false;
    host_ = window.host;
    if (access_.is_local())
      return locate_lanes<false>(window) && (!window.is_scratch || interleave());
    return locate_lanes<true>(window) && (!window.is_scratch || interleave());
  }

  void load() const {
    if (access_.bytes < 4) {
      for_each_lane(mask_, [&](unsigned lane) {
        const auto* from = reinterpret_cast<const uint8_t*>(host_ + offsets_[lane]);
        *data(0, lane) = extend(access_, access_.bytes == 1 ? from[0] : from[0] | from[1] << 8);
      });
      return;
    }
    for_each_strip([&](unsigned lane, uint32_t active) {
      const U32 offset = strip_at(offsets_ + lane);
      const uint32_t first = offsets_[lane];
      if (active == kWholeStrip && all(offset == first + strip_at(kDwordSteps))) {
        load_words(lane, [&](const std::byte* base) { return primitive::load(base + first); });
      } else if (active == kWholeStrip && all(offset == first)) {
        load_words(lane,
                   [&](const std::byte* base) { return primitive::splat(dword_at(base + first)); });
      } else {
        const Word truth = primitive::expand_mask(active, 0);
        for (unsigned word = 0; word < access_.bytes / 4U; ++word) {
          const Word loaded = primitive::gather(host_ + word * word_stride_, offset.word, truth);
          primitive::store(data(word, lane),
                           primitive::blend(truth, loaded, primitive::load(data(word, lane))));
        }
      }
    });
  }

  void store() const {
    if (access_.bytes < 4) {
      for_each_lane(mask_, [&](unsigned lane) {
        access_.bytes == 1 ? std::memcpy(host_ + offsets_[lane], data(0, lane), 1)
                           : std::memcpy(host_ + offsets_[lane], data(0, lane), 2);
      });
      return;
    }
    for_each_strip([&](unsigned lane, uint32_t active) {
      const uint32_t first = offsets_[lane];
      const bool adjacent =
          active == kWholeStrip && all(strip_at(offsets_ + lane) == first + strip_at(kDwordSteps));
      for (unsigned word = 0; word < access_.bytes / 4U; ++word) {
        std::byte* const base = host_ + word * word_stride_;
        const uint32_t* const values = data(word, lane);
        if (adjacent) {
          primitive::store(base + first, primitive::load(values));
        } else {
          for_each_lane(active,
                        [&](unsigned i) { std::memcpy(base + offsets_[lane + i], values + i, 4); });
        }
      }
    });
  }

  /// False, and nothing is done, in scratch or if a lane is not aligned.
  bool update(const Atomic& atomic) const {
    bool aligned = word_stride_ == 4;
    for_each_strip([&](unsigned lane, uint32_t active) {
      const U32 address = strip_at(offsets_ + lane) + reinterpret_cast<uintptr_t>(host_);
      aligned &=
          (primitive::compress_mask(((address & (access_.bytes - 1)) != 0).word) & active) == 0;
    });
    if (aligned) update_in_window(wave_, atomic, host_, offsets_);
    return aligned;
  }

 private:
  static uint32_t dword_at(const std::byte* bytes) {
    uint32_t value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  uint32_t* data(unsigned word, unsigned lane) const {
    return frame_ + access_.data + word * lanes_ + lane;
  }

  void for_each_strip(auto visit) const {
    for (unsigned lane = 0; lane < lanes_; lane += kStripLanes) {
      const uint32_t active = mask_ >> lane & kWholeStrip;
      if (active != 0) visit(lane, active);
    }
  }

  void load_words(unsigned lane, auto fetch) const {
    for (unsigned word = 0; word < access_.bytes / 4U; ++word) {
      primitive::store(data(word, lane), fetch(host_ + word * word_stride_));
    }
  }

  template <bool kWide>
  bool locate_lanes(const Window& window) {
    const U64 origin = window.origin;
    uint64_t inside = 0;
    for (unsigned lane = 0; lane < lanes_; lane += kStripLanes) {
      const U32 low = strip_at(frame_ + access_.address_low + lane);
      const auto [offset, fits] =
          kWide ? place_in_window({low, strip_at(frame_ + access_.address_high + lane)}, origin,
                                  window.last)
                : results(low - origin.low, low - origin.low <= window.last);
      primitive::store(offsets_ + lane, offset.word);
      inside |= uint64_t{primitive::compress_mask(fits.word)} << lane;
    }
    return (mask_ & ~inside) == 0;
  }

  /// Turns each lane's own offsets into the wave's. False if a dword would be split.
  bool interleave() {
    word_stride_ = 4 * lanes_;
    const unsigned most_skew = access_.bytes < 4 ? 4 - access_.bytes : 0;
    uint64_t whole = 0;
    for (unsigned lane = 0; lane < lanes_; lane += kStripLanes) {
      const U32 own = strip_at(offsets_ + lane);
      const U32 column = 4 * lane + strip_at(kDwordSteps) + (own & 3);
      primitive::store(offsets_ + lane,
                       ((own >> 2 << std::countr_zero(word_stride_)) + column).word);
      whole |= uint64_t{primitive::compress_mask(((own & 3) <= most_skew).word)} << lane;
    }
    return (mask_ & ~whole) == 0;
  }

  Wave& wave_;
  const VectorAccess access_;  // copies, which no store to guest memory can change
  uint32_t* const frame_ = wave_.frame;
  const unsigned lanes_ = wave_.lanes();
  const uint64_t mask_;
  std::byte* host_ = nullptr;
  unsigned word_stride_ = 4;
  alignas(32) uint32_t offsets_[64];
};

template <bool kLoad>
[[gnu::noinline, gnu::flatten]] bool move_whole_wave(Wave& wave, const VectorAccess& access) {
  WaveAccess whole(wave, access);
  if (!whole.locate()) return false;
  kLoad ? whole.load() : whole.store();
  return true;
}

[[gnu::noinline, gnu::flatten]] bool update_whole_wave(Wave& wave, const Atomic& atomic) {
  WaveAccess whole(wave, atomic.access);
  return whole.locate() && whole.update(atomic);
}

template <bool kLoad>
const Exit* access_handler(Wave& wave, const MicroOp* op) {
  const auto& access = *static_cast<const VectorAccess*>(op->detail);
  if (!move_whole_wave<kLoad>(wave, access)) [[unlikely]] {
    wave.executing = op;
    kLoad ? load_lane_by_lane(wave, access) : store_lane_by_lane(wave, access);
  }
  return run_next(wave, op);
}

const Exit* atomic_handler(Wave& wave, const MicroOp* op) {
  const auto& atomic = *static_cast<const Atomic*>(op->detail);
  if (!update_whole_wave(wave, atomic)) [[unlikely]] {
    wave.executing = op;
    update_lane_by_lane(wave, atomic);
  }
  return run_next(wave, op);
}

OP(atomic) = atomic_handler;
OP(load) = access_handler<true>;
OP(store) = access_handler<false>;

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
