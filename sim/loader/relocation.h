#pragma once

#include <cstdint>
#include <span>

namespace gfxsim::sim {

/// R_AMDGPU_*.
enum class RelocationType : uint32_t {
  none = 0,
  abs32_lo = 1,
  abs32_hi = 2,
  abs64 = 3,
  abs32 = 6,
  relative64 = 13,
};

/// A place in a code object that depends on where the code object is loaded.
struct Relocation {
  RelocationType type;
  uint64_t address;
  uint64_t value;  // the symbol's, plus the addend
  bool absolute;   // the value is a number, not an address in the code object
};

/// Writes the field that `place` begins with, for a code object loaded at `base`.
void relocate(const Relocation& relocation, uint64_t base, std::span<std::byte> place);

}  // namespace gfxsim::sim
