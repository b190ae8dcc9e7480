#pragma once

#include <array>
#include <cstdint>

#include "isa/operation.h"
#include "sim/access/locate.h"
#include "sim/state/scratch.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// A load, store or atomic by each active lane, at `base + address + offset`. In LDS and scratch
/// that sum is 32 bits wide.
struct VectorAccess {
  isa::AddressSpace space;
  isa::AccessKind kind;
  uint8_t bytes;
  bool sign_extends = false;
  bool has_global_scratch = false;  // flat private addresses are GlobalScratchAddresses
  bool in_gds = false;              // which is otherwise like LDS
  Slot address_low;                 // rows
  Slot address_high;
  Slot base;                // a scalar pair
  Slot data = 0;            // the first of the rows that are loaded or stored
  Slot mask = slot::kExec;  // of the lanes that take part
  int32_t offset = 0;
  unsigned site = 0;

  bool is_local() const {
    return space == isa::AddressSpace::lds || space == isa::AddressSpace::scratch;
  }

  /// Without `offset`, since a flat access chooses its space by this.
  uint64_t address(const Wave& wave, unsigned lane) const {
    return wave.pair(base) +
           (wave.frame[address_low + lane] | uint64_t{wave.frame[address_high + lane]} << 32);
  }

  isa::AddressSpace space_at(uint64_t address) const {
    if (space != isa::AddressSpace::flat) return space;
    if (address >> 32 == kSharedAperture) return isa::AddressSpace::lds;
    const bool is_private = has_global_scratch ? GlobalScratchAddress{address}.is_in_aperture()
                                               : address >> 32 == kPrivateAperture;
    return is_private ? isa::AddressSpace::scratch : isa::AddressSpace::global;
  }

  Location locate(const Wave& wave, unsigned lane) const {
    const uint64_t start = address(wave, lane);
    Request request{start + offset, bytes, kind, site, lane};
    const isa::AddressSpace where = space_at(start);
    if (where == isa::AddressSpace::global) return {locate_global(wave, request)};
    if (where == isa::AddressSpace::scratch && has_global_scratch)
      return locate_global_scratch(wave, request);
    request.address = static_cast<uint32_t>(request.address);
    if (in_gds) return {locate_gds(wave, request, wave.frame[slot::kM0])};
    if (where == isa::AddressSpace::lds) return {locate_lds(wave, request)};
    return locate_scratch(wave, request);
  }
};

/// Sets the register of one lane from fewer than four bytes.
inline uint32_t extend(const VectorAccess& access, uint32_t value) {
  const unsigned spare = 32 - 8 * access.bytes;
  return access.sign_extends ? static_cast<int32_t>(value << spare) >> spare
                             : value << spare >> spare;
}

/// The general way, for lanes that are scattered over regions or are about to fault. The lowest
/// faulting lane is reported, before any lane has stored.
void load_lane_by_lane(Wave& wave, const VectorAccess& access);
void store_lane_by_lane(Wave& wave, const VectorAccess& access);

/// Before GFX9, M0 says how much of LDS an instruction may reach. Faults for a lane beyond that.
void enforce_m0_limit(const Wave& wave, const VectorAccess& access, uint32_t limit);

}  // namespace gfxsim::sim
