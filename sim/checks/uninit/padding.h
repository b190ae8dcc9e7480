#pragma once

#include <cstdint>
#include <vector>

#include "sim/checks/uninit/origin.h"
#include "sim/plugin/dispatch.h"
#include "sim/state/memory.h"

/// Tells the unwritten values that a correct program stores from those that spoil a result.
namespace gfxsim::sim::uninit {

/// Padding follows a member, and runs up to an aligned address. So the byte at `address` can be
/// padding only in an aligned block whose first byte is written, and which is unwritten from that
/// byte to its end. This gives the size of the least such block up to a line, or 0.
uint8_t padding_alignment(uint64_t address, const auto& is_unwritten) {
  for (unsigned size = 2; size <= kLineBytes; size *= 2) {
    const uint64_t start = address / size * size;
    if (is_unwritten(start)) continue;
    for (uint64_t next = address; next < start + size; ++next) {
      if (!is_unwritten(next)) return 0;
    }
    return size;
  }
  return 0;
}

/// What a kernel's parameter says of the memory that it points to.
struct Pointee {
  enum class Kind : uint8_t {
    unknown,
    bytes,  // `char`, which may stand for anything
    numbers,
    triples,  // vectors of three numbers, which take the room of four
    quads,    // vectors of four, whose last is often spare
    structures,
    messages,  // that the runtime prints while the kernel runs
  };

  Kind kind = Kind::unknown;
  unsigned number_bytes = 0;  // 0 unless it is made of numbers or bytes

  /// Whether a value needs a conversion to go from `source` to this type.
  bool converts_from(const Pointee& source) const {
    return kind == Kind::numbers && source.kind == kind && source.number_bytes != number_bytes;
  }
};

/// The pointers that a launch was given.
class Pointers {
 public:
  Pointers(const Dispatch& dispatch, const Memory& memory);

  /// The pointee of the nearest pointer at or below the address, if that pointer leads into the
  /// same region.
  Pointee pointee_at(const Region& region, uint64_t address) const;

 private:
  std::vector<std::pair<uint64_t, Pointee>> pointers_;
};

/// Up to four bytes with unwritten bits, which one lane stores to global memory.
struct StoredWord {
  WordShadow shadow;
  uint32_t value = 0;
  uint64_t address = 0;
  unsigned bytes = 4;
  unsigned padding_alignment = 0;  // as far as the lane's other bytes show it

  // These four describe the whole instruction.
  unsigned lane_bytes = 4;
  bool has_written_part = false;  // in this lane
  bool has_written_lane = false;
  uint64_t lane_distance = 0;  // between the addresses of adjacent lanes; 0 if there is none
};

enum class Harm : uint8_t {
  none,       // it is padding
  undecided,  // it may be padding, or lie in a part that nobody needs
  spoils,
};

/// Where no type says that there is padding, only compiled code is trusted to move whole dwords of
/// it.
Harm harm_of(const StoredWord& word, Pointee destination, bool is_compiled);

}  // namespace gfxsim::sim::uninit
