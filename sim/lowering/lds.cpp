#include "sim/lowering/lds.h"

#include <algorithm>

#include "sim/lowering/memory.h"
#include "sim/state/align.h"

namespace gfxsim::sim {
namespace {

using isa::AccessKind;

/// The hardware drops a copy to an address that no LDS has, so that is a way to mask a lane. One
/// that is merely past the workgroup's share is a mistake, and faults.
Slot lanes_that_reach_lds(Builder& b, const VectorAccess& access) {
  const Slot mask = b.new_scalar();
  b.call([=, size = b.target().lds_bytes](Wave& wave) {
    uint64_t inside = 0;
    for (unsigned lane = 0; lane < wave.lanes(); ++lane) {
      inside |= uint64_t{wave.frame[access.address_low + lane] + access.offset < size} << lane;
    }
    wave.set_pair(mask, wave.exec() & inside);
  });
  return mask;
}

/// Each lane has a dword, or four for a wider load.
VectorAccess destination_after_m0(Builder& b, unsigned bytes) {
  const bool is_wide = b.target().is_in({isa::InstructionSet::gfx9_4});
  const Slot addresses = lanes_after_m0(b, is_wide ? 0x3fffc : 0xffff, bytes > 4 ? 4 : 2);
  return lds_end(b, AccessKind::store, std::max(bytes, 4U), addresses);
}

}  // namespace

isa::MemoryAccess irregular_access(const Builder& b, AccessKind kind, unsigned bytes) {
  return {b.instruction().operation().memory.space, kind, static_cast<uint8_t>(bytes)};
}

Slot load_into_temporaries(Builder& b, VectorAccess access) {
  const Slot first = new_rows(b, divide_up(access.bytes, 4));
  emit_load(b, access, isa::RegisterPart::whole, first);
  return first;
}

Slot first_active_lane(Builder& b) {
  const Slot mask = b.new_scalar();
  b.call([mask](Wave& wave) { wave.set_pair(mask, wave.exec() & -wave.exec()); });
  return mask;
}

Slot lanes_after_m0(Builder& b, uint32_t mask, unsigned shift) {
  const Slot start = b.apply("scalar_and", {slot::kM0, b.scalar_constant(mask)});
  return b.apply("v_lshl_add_u32",
                 {b.layout().lane_ids(), b.constant_row(shift), b.apply("broadcast", {start})});
}

VectorAccess lds_end(Builder& b, AccessKind kind, unsigned bytes, Slot addresses) {
  VectorAccess access{.space = isa::AddressSpace::lds,
                      .kind = kind,
                      .bytes = static_cast<uint8_t>(bytes),
                      .address_low = addresses,
                      .address_high = b.constant_row(0),
                      .base = b.constant_row(0),
                      .offset = static_cast<int32_t>(b.instruction().field(isa::Field::offset))};
  if (kind == AccessKind::store) access.mask = lanes_that_reach_lds(b, access);
  return access;
}

void store_into_lds(Builder& b, Slot first_row, unsigned bytes) {
  emit_store(b, destination_after_m0(b, bytes), isa::RegisterPart::whole, first_row);
}

void load_into_lds(Builder& b, const isa::MemoryAccess& memory) {
  store_into_lds(b, load_into_temporaries(b, addressing(b, memory)), memory.bytes);
}

Slot load_second_source(Builder& b, VectorAccess& access) {
  // The distance is 15 signed bits of dwords, in the offset or else above the address.
  const bool is_in_address = (access.offset & 0x8000) != 0;
  const Slot bits = is_in_address ? access.address_low : b.constant_row(access.offset << 17);
  const Slot distance = b.apply("v_ashrrev_i32", {b.constant_row(17), bits});
  if (is_in_address) {
    access.address_low = b.apply("v_and_b32", {access.address_low, b.constant_row(0x1ffff)});
  }
  access.offset = 0;

  VectorAccess source = access;
  source.kind = AccessKind::load;
  source.address_low = b.apply("v_lshl_add_u32", {distance, b.constant_row(2), access.address_low});
  return load_into_temporaries(b, source);
}

}  // namespace gfxsim::sim
