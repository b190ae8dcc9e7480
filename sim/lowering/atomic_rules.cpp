// Which denormals a float atomic flushes.

#include "sim/lowering/atomic_rules.h"

namespace gfxsim::sim {
namespace {

using isa::Generation;

bool is_sum(std::string_view name) { return name.find("add") != std::string_view::npos; }

Denormals by_mode(const Builder& b, std::string_view name) {
  if (name == "add_f64") return {};
  const Precision precision = name.ends_with("f32") ? Precision::single : Precision::half_or_double;
  return {.flushes_inputs = b.mode().flushes_inputs(precision),
          .flushes_sums = b.mode().flushes_results(precision),
          .only_to_compare = b.target().generation < Generation::gfx12};
}

Denormals in_memory(const Builder& b, std::string_view name) {
  const Generation generation = b.target().generation;
  if (generation >= Generation::gfx12) return {};
  const bool is_cdna = generation == Generation::gfx9;  // no other GFX9 has float atomics there
  if (name == "add_f32") return {.flushes_inputs = true, .flushes_sums = is_cdna};
  return is_cdna || is_sum(name) ? Denormals{} : by_mode(b, name);
}

}  // namespace

ir::Update update_for(const Builder& b, std::string_view name) {
  const Denormals in_lds = by_mode(b, name);
  if (b.instruction().operation().unit == isa::Unit::lds) {
    return {find_update(name), in_lds, in_lds};
  }
  const bool flat_obeys_mode = b.target().generation < Generation::gfx12;
  return {find_update(name), flat_obeys_mode ? in_lds : Denormals{}, in_memory(b, name)};
}

}  // namespace gfxsim::sim
