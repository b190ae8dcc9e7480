#include "sim/runtime/occupancy.h"

#include "sim/state/align.h"

namespace gfxsim::sim {

unsigned simd_registers(const isa::Target& target) {
  if (target.has(isa::Feature::wave32)) return 1024 * 32;
  return (target.has(isa::Feature::unified_registers) ? 512 : 256) * 64;
}

Occupancy occupancy_of(const isa::Target& target, const KernelDescriptor& kernel,
                       unsigned block_size, uint64_t lds_bytes) {
  const unsigned slots = kThreadsPerMultiprocessor / kernel.wave_size;
  const unsigned group_waves = divide_up(block_size, kernel.wave_size);
  Occupancy result{.workgroups = slots / group_waves, .wave_slots = slots, .limit = "wave_slots"};
  const auto limit = [&](std::string_view by, unsigned workgroups) {
    if (workgroups >= result.workgroups) return;
    result.workgroups = workgroups;
    result.limit = by;
  };
  const auto limit_by_registers = [&](std::string_view by, unsigned in_simd, unsigned in_wave) {
    if (in_wave != 0) limit(by, kSimds * (in_simd / in_wave) / group_waves);
  };
  limit_by_registers("vgprs", simd_registers(target) / kernel.wave_size, kernel.vgpr_count);
  if (const auto sgprs = target.simd_sgprs())
    limit_by_registers("sgprs", *sgprs, kernel.sgpr_count);
  if (lds_bytes != 0) limit("lds", target.lds_bytes / lds_bytes);
  result.waves = result.workgroups * group_waves;
  return result;
}

}  // namespace gfxsim::sim
