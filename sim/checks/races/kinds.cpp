#include "sim/checks/races/kinds.h"

#include "sim/analysis/spinning.h"

namespace gfxsim::sim::races {
namespace {

bool bypasses_cache(const ir::Access& access) {
  return !access.atomic && access.scope != isa::Scope::compute_unit;
}

Kind kind_of_load(const Site& site, const ir::Access& access, const LoweringContext& context) {
  if (bypasses_cache(access)) return Kind::atomic_load;
  if (site.instruction.operation().memory.kind != isa::AccessKind::load) return Kind::load;
  const InstructionAt code = context.code();
  if (loads_guess(code, site.offset)) return Kind::atomic_load;
  if (!spins(code, site.offset) && !starts_spinning(code, site.offset)) return Kind::load;
  return access.counter_class == isa::CounterClass::gds ? Kind::atomic_load : Kind::poll;
}

}  // namespace

Kinds kinds_of(const Site& site, const ir::Access& access, const LoweringContext& context) {
  const isa::Operation& operation = site.instruction.operation();
  const bool is_streaming = site.instruction.field(isa::Field::slc) != 0;
  const bool is_atomic_store =
      operation.memory.kind == isa::AccessKind::store && bypasses_cache(access) && !is_streaming;
  return {.load = kind_of_load(site, access, context),
          .store = is_atomic_store ? Kind::atomic_store : Kind::store,
          .update = is_compare_swap(operation) ? Kind::compare_swap : Kind::update,
          .returns = !site.footprint.writes().empty()};
}

}  // namespace gfxsim::sim::races
