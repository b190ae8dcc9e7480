#include "sim/checks/encoding/checked_instruction.h"

#include <atomic>
#include <memory>

#include <fmt/format.h>

namespace gfxsim::sim::encoding {
namespace {

using decoder::OperandKind;
using isa::Field;

Constraints look_up(const decoder::Descriptor& descriptor) {
  const isa::Form form{*descriptor.operation, *descriptor.layout, descriptor.machine->target};
  Constraints constraints{.peculiarities = isa::peculiarities(form),
                          .refused_modifiers = isa::refused_modifiers(form),
                          .missing_modifier = isa::missing_modifier(form)};
  for (unsigned i = 0; const isa::Parameter& parameter : form.operation.parameters()) {
    constraints.refused_operands[i++] = isa::refused_operands(form, parameter);
  }
  return constraints;
}

/// A link in a hash table that only grows, so that threads read it without a lock.
struct Known {
  const decoder::Descriptor* descriptor;
  const Known* next;
  Constraints constraints;
};

}  // namespace

const Constraints& Constraints::of(const decoder::Descriptor& descriptor) {
  static std::array<std::atomic<const Known*>, 8192> buckets;
  auto& bucket =
      buckets[reinterpret_cast<uintptr_t>(&descriptor) / sizeof(descriptor) % buckets.size()];
  const Known* first = bucket.load(std::memory_order_acquire);
  for (const Known* known = first; known != nullptr; known = known->next) {
    if (known->descriptor == &descriptor) return known->constraints;
  }
  // Like its descriptor, it lives as long as the program. Two threads may each add one.
  auto* added = new Known{&descriptor, first, look_up(descriptor)};
  while (!bucket.compare_exchange_weak(added->next, added)) {
  }
  return added->constraints;
}

CheckedInstruction::CheckedInstruction(const decoder::Instruction& judged)
    : instruction(judged), constraints(Constraints::of(judged.descriptor())) {
  const unsigned first = judged.operation().result_count - judged.result_count();
  for (unsigned i = first; i < parameters().size(); ++i) {
    if (parameters()[i].immediate == isa::Immediate::none)
      operands_[i] = judged.operand(parameters()[i]);
  }
}

decoder::Operand CheckedInstruction::in(Field slot) const {
  for (unsigned i = 0; i < parameters().size(); ++i) {
    if (parameters()[i].slot == slot) return operands_[i];
  }
  return {};
}

std::string describe(const decoder::Operand& operand) {
  const auto range = [&](std::string_view file) {
    const unsigned last = operand.index + operand.words - 1;
    return operand.words == 1 ? fmt::format("{}{}", file, operand.index)
                              : fmt::format("{}[{}:{}]", file, operand.index, last);
  };
  switch (operand.kind) {
    case OperandKind::sgpr: return range("s");
    case OperandKind::ttmp: return range("ttmp");
    case OperandKind::vgpr: return range("v");
    case OperandKind::agpr: return range("a");
    case OperandKind::special:
      return std::string(isa::name_of(static_cast<isa::Special>(operand.index), operand.words));
    case OperandKind::literal:
      return operand.index == isa::kLiteral64Selector ? "a 64-bit literal" : "a literal";
    default: return "an inline constant";
  }
}

std::string_view describe(Field slot) {
  switch (slot) {
    case Field::dst: return "the destination";
    case Field::sdst: return "the mask result";
    case Field::address: return "the address";
    case Field::data:
    case Field::data1: return "the data";
    case Field::base: return "the scalar base or descriptor";
    case Field::sampler: return "the sampler";
    default: return isa::name_of(slot);
  }
}

}  // namespace gfxsim::sim::encoding
