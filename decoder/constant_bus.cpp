#include "decoder/constant_bus.h"

#include <algorithm>
#include <array>

namespace gfxsim::decoder {
namespace {

using isa::OperationFlag;

bool takes_the_bus(const Operand& operand) {
  switch (operand.kind) {
    case OperandKind::sgpr:
    case OperandKind::ttmp:
    case OperandKind::literal: return true;
    case OperandKind::special:
      return !operand.is(Special::null) && !operand.is(Special::lds_direct);
    default: return false;
  }
}

class ScalarValues {
 public:
  void add_sources(const Instruction& instruction) {
    const bool free_lane_select = instruction.operation().is(OperationFlag::free_lane_select);
    for (unsigned i = 0; i < instruction.source_count(); ++i) {
      const Operand source = instruction.source(i);
      if (!free_lane_select || i != 1 || !source.is(Special::m0)) add(source);
    }
    if (instruction.descriptor().implicit_uses().contains(isa::Implicit::m0)) {
      add({.kind = OperandKind::special, .index = static_cast<uint16_t>(Special::m0)});
    }
  }

  unsigned count() const { return count_; }

 private:
  /// A register and the pair that it starts are two values, and so is a literal in two widths.
  void add(const Operand& operand) {
    const auto same = [&](const Operand& other) {
      return other.kind == operand.kind && other.index == operand.index &&
             other.words == operand.words;
    };
    if (takes_the_bus(operand) && std::ranges::none_of(std::span(values_).first(count_), same)) {
      values_[count_++] = operand;
    }
  }

  std::array<Operand, 8> values_;
  unsigned count_ = 0;
};

}  // namespace

ConstantBusUse constant_bus_use(const Instruction& instruction) {
  const isa::Operation& operation = instruction.operation();
  ScalarValues values;
  if (instruction.descriptor().is_pair()) {
    values.add_sources(instruction.half(0));
    values.add_sources(instruction.half(1));
  } else if (operation.unit == isa::Unit::valu || operation.unit == isa::Unit::matrix) {
    values.add_sources(instruction);
  }
  const bool narrow = operation.is(OperationFlag::narrow_bus);
  return {values.count(), narrow ? 1 : instruction.target().constant_bus_limit()};
}

}  // namespace gfxsim::decoder
