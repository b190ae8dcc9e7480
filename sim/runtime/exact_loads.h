#pragma once

#include "sim/access/bounds_reporter.h"
#include "sim/passes/observer.h"

namespace gfxsim::sim {

/// Faults a vector load that starts in a region and ends past it, which is otherwise taken for one
/// that the compiler has widened.
class ExactLoads : public Observer {
 public:
  void subscribe(Probes& probes) override {
    const isa::MemoryAccess& memory = probes.instruction().operation().memory;
    if (memory.kind == isa::AccessKind::load && memory.bytes > 1 &&
        memory.space != isa::AddressSpace::lds) {
      probes.on_every_access(check);
    }
  }

 private:
  static void check(const Wave& wave, const AccessEvent& event) {
    if (event.space != Space::global || event.access->data_form() == ir::DataForm::scalars) return;
    const Memory& memory = wave.group->regions.memory();
    const Region* region = nullptr;
    for (uint64_t lanes = event.lanes; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const uint64_t address = event.addresses[lane];
      if (region == nullptr || address - region->base >= region->size)
        region = memory.find(address);
      if (region == nullptr || address - region->base + event.bytes > region->size) {
        return fault_or_report(wave, *event.access, [&] {
          address_fault({address, event.bytes, event.kind, 0, lane}, "",
                        memory.describe_miss(address, event.bytes));
        });
      }
    }
  }
};

}  // namespace gfxsim::sim
