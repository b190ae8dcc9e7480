#include "sim/loader/relocation.h"

#include <cstring>
#include <utility>

#include "isa/error.h"

namespace gfxsim::sim {
namespace {

using enum RelocationType;

/// What a type of relocation writes.
struct Form {
  size_t bytes;
  bool relative = false;  // to the place itself
  unsigned shift = 0;
};

Form form_of(RelocationType type) {
  switch (type) {
    case none: return {0};
    case abs32:
    case abs32_lo: return {4};
    case abs32_hi: return {4, false, 32};
    case abs64:
    case relative64: return {8};
    case rel16: return {2, true, 2};
    case rel32:
    case rel32_lo:
    case gotpcrel:
    case gotpcrel32_lo: return {4, true};
    case rel32_hi:
    case gotpcrel32_hi: return {4, true, 32};
    case rel64: return {8, true};
  }
  throw InputError("unknown relocation type {}", static_cast<uint32_t>(type));
}

}  // namespace

bool uses_got(RelocationType type) { return type >= gotpcrel && type <= gotpcrel32_hi; }

int64_t stored_addend(RelocationType type, Bytes place) {
  const size_t bytes = form_of(type).bytes;
  if (bytes == 8) return read_at<int64_t>(place, 0, "a relocation");
  return bytes == 4 ? read_at<int32_t>(place, 0, "a relocation") : 0;
}

void relocate(const Relocation& relocation, uint64_t base, std::span<std::byte> place) {
  const Form form = form_of(relocation.type);
  if (place.size() < form.bytes) throw InputError("damaged: a relocation is out of bounds");
  uint64_t value = relocation.value + (relocation.absolute ? 0 : base);
  if (form.relative) value -= base + relocation.address;
  if (relocation.type == rel16) {
    value -= 4;  // a branch counts words from the next instruction
    if (!relocation.absolute && !std::in_range<int16_t>(static_cast<int64_t>(value) / 4)) {
      throw InputError("the branch at {:#x} cannot reach its target", relocation.address);
    }
  }
  value >>= form.shift;
  std::memcpy(place.data(), &value, form.bytes);
}

}  // namespace gfxsim::sim
