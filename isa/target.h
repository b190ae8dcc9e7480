#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/enum_set.h"

namespace gfxsim::isa {

enum class Generation : uint8_t { gfx6, gfx7, gfx8, gfx9, gfx10, gfx11, gfx12, gfx12_5 };

/// What a target can do, or how it behaves. Code asks about these, never about a target's name.
enum class Feature : uint8_t {
  wave32,
  wave64,
  packed_workitem_ids,     // X, Y and Z arrive in v0, 10 bits each
  architected_ids,         // workgroup ids and the wave's index arrive in TTMP7 to TTMP9
  architected_scratch,     // the hardware, not the kernel, sets up FLAT_SCRATCH
  kernarg_preload,         // leading arguments can arrive in user SGPRs
  accumulation_registers,  // AGPRs
  unified_registers,       // AGPRs follow the VGPRs in one file
  ieee_and_dx10_modes,     // MODE has the IEEE and DX10_CLAMP bits
};

struct Target {
  std::string_view name;
  Generation generation;
  uint8_t elf_machine;  // EF_AMDGPU_MACH
  EnumSet<Feature> features;
  uint32_t lds_bytes;  // the most that one workgroup can have

  bool has(Feature feature) const { return features.contains(feature); }

  /// How many distinct scalar values a vector instruction may read; some operations allow fewer.
  unsigned constant_bus_limit() const;

  /// The wait states of `s_nop immediate`.
  unsigned nop_wait_states(uint32_t immediate) const;
};

std::span<const Target> targets();

/// Throws InputError, listing the known targets, if there is none of that name.
const Target& target_named(std::string_view name);

/// Null if no known target has that EF_AMDGPU_MACH.
const Target* target_for_elf_machine(uint8_t elf_machine);

}  // namespace gfxsim::isa
