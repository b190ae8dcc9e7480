#include "isa/target.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "isa/error.h"
#include "isa/tables.h"

namespace gfxsim::isa {
namespace {

using enum Feature;
using Features = EnumSet<Feature>;

constexpr uint32_t kKiB = 1024;
constexpr Features kCdna3{wave64,
                          packed_workitem_ids,
                          architected_scratch,
                          kernarg_preload,
                          accumulation_registers,
                          unified_registers,
                          ieee_and_dx10_modes};
constexpr Features kRdna3{wave32, wave64, packed_workitem_ids, architected_scratch,
                          ieee_and_dx10_modes};
constexpr Features kRdna4 = (kRdna3 | Features{architected_ids}) - Features{ieee_and_dx10_modes};

constexpr std::array kTargets{
    Target{"gfx942", Generation::gfx9, InstructionSet::gfx942, 0x4c, kCdna3, 64 * kKiB},
    Target{"gfx1100", Generation::gfx11, InstructionSet::gfx11, 0x41, kRdna3, 64 * kKiB},
    Target{"gfx1201", Generation::gfx12, InstructionSet::gfx12, 0x4e, kRdna4, 64 * kKiB},
};

}  // namespace

bool Target::is_in(Sets sets) const {
  const auto ancestors = tables::part_of(instruction_set).lineage;
  return ancestors.contains(sets.first) && !(sets.end && ancestors.contains(*sets.end));
}

unsigned Target::constant_bus_limit() const { return generation >= Generation::gfx10 ? 2 : 1; }

unsigned Target::nop_wait_states(uint32_t immediate) const {
  const unsigned bits = generation >= Generation::gfx12  ? 7
                        : generation >= Generation::gfx8 ? 4
                                                         : 3;
  return (immediate & ((1U << bits) - 1)) + 1;
}

std::span<const Target> targets() { return kTargets; }

const Target& target_named(std::string_view name) {
  const auto* found = std::ranges::find(kTargets, name, &Target::name);
  if (found != kTargets.end()) return *found;
  throw InputError("unknown target '{}'; the targets are {}", name,
                   fmt::join(kTargets | std::views::transform(&Target::name), ", "));
}

const Target* target_for_elf_machine(uint8_t elf_machine) {
  const auto* found = std::ranges::find(kTargets, elf_machine, &Target::elf_machine);
  return found == kTargets.end() ? nullptr : found;
}

}  // namespace gfxsim::isa
