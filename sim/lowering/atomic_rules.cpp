// Which denormals a float atomic flushes.

#include "sim/lowering/atomic_rules.h"

namespace gfxsim::sim {
namespace {

using isa::AtomicUpdate;
using isa::Quirk;

Denormals by_mode(const Builder& b, AtomicUpdate update) {
  if (update == AtomicUpdate{isa::Update::add, isa::Type::f64}) return {};
  const Precision precision =
      update.type == isa::Type::f32 ? Precision::single : Precision::half_or_double;
  return {.flushes_inputs = b.mode().flushes_inputs(precision),
          .flushes_sums = b.mode().flushes_results(precision),
          .only_to_compare = b.target().has(Quirk::atomics_flush_only_to_compare)};
}

Denormals in_memory(const Builder& b, AtomicUpdate update) {
  const isa::Target& target = b.target();
  if (update.operation != isa::Update::add) {
    return target.has(Quirk::memory_atomics_obey_mode) ? by_mode(b, update) : Denormals{};
  }
  if (update.type != isa::Type::f32) return {};
  return {.flushes_inputs = target.has(Quirk::memory_add_f32_flushes_inputs),
          .flushes_sums = target.has(Quirk::memory_add_f32_flushes_sums)};
}

}  // namespace

ir::Update update_for(const Builder& b, AtomicUpdate update) {
  const UpdateRule* rule = find_update(update);
  const Denormals in_lds = by_mode(b, update);
  if (b.instruction().operation().unit == isa::Unit::lds) return {update, rule, in_lds, in_lds};
  const bool flat_obeys_mode = b.target().has(Quirk::flat_lds_atomics_obey_mode);
  return {update, rule, flat_obeys_mode ? in_lds : Denormals{}, in_memory(b, update)};
}

}  // namespace gfxsim::sim
