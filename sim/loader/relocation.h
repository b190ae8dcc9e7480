#pragma once

#include <cstdint>
#include <span>

#include "sim/loader/bytes.h"

namespace gfxsim::sim {

/// R_AMDGPU_*.
enum class RelocationType : uint32_t {
  none = 0,
  abs32_lo = 1,
  abs32_hi = 2,
  abs64 = 3,
  rel32 = 4,
  rel64 = 5,
  abs32 = 6,
  gotpcrel = 7,
  gotpcrel32_lo = 8,
  gotpcrel32_hi = 9,
  rel32_lo = 10,
  rel32_hi = 11,
  relative64 = 13,
  rel16 = 14,
};

/// A place in a code object that depends on where the code object is loaded.
struct Relocation {
  RelocationType type;
  uint64_t address;
  uint64_t value;  // the address of the symbol or of its slot in the GOT, plus the addend
  bool absolute;   // the value is a number, not an address in the code object
};

bool uses_got(RelocationType type);

/// The addend that an SHT_REL relocation leaves in its place, as LLVM wrote them until version 17.
int64_t stored_addend(RelocationType type, Bytes place);

/// Writes the field that `place` begins with, for a code object loaded at `base`.
void relocate(const Relocation& relocation, uint64_t base, std::span<std::byte> place);

}  // namespace gfxsim::sim
