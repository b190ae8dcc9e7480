#include "sim/loader/relocation.h"

#include <cstring>

#include "isa/error.h"

namespace gfxsim::sim {
namespace {

template <class Field>
void write_field(std::span<std::byte> place, uint64_t value) {
  if (place.size() < sizeof(Field)) throw InputError("damaged: a relocation is out of bounds");
  std::memcpy(place.data(), &value, sizeof(Field));
}

}  // namespace

void relocate(const Relocation& relocation, uint64_t base, std::span<std::byte> place) {
  const uint64_t value = relocation.value + (relocation.absolute ? 0 : base);
  switch (relocation.type) {
    using enum RelocationType;
    case none: return;
    case abs32:
    case abs32_lo: return write_field<uint32_t>(place, value);
    case abs32_hi: return write_field<uint32_t>(place, value >> 32);
    case abs64:
    case relative64: return write_field<uint64_t>(place, value);
  }
  throw InputError("unknown relocation type {}", static_cast<uint32_t>(relocation.type));
}

}  // namespace gfxsim::sim
