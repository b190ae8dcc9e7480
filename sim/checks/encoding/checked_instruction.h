#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "decoder/instruction.h"
#include "isa/constraints/constraints.h"

namespace gfxsim::sim::encoding {

/// All that the tables say about one descriptor.
struct Constraints {
  std::array<isa::OperandClasses, 6> refused_operands;  // in the order of its signature
  isa::Peculiarities peculiarities;
  std::vector<isa::RefusedValues> refused_modifiers;
  isa::MissingModifier missing_modifier;

  /// Worked out on first use, and kept.
  static const Constraints& of(const decoder::Descriptor& descriptor);
};

/// The instruction that is being checked, or one half of a VOPD pair, with the constraints on it
/// and its operands, which are decoded only once.
class CheckedInstruction {
 public:
  explicit CheckedInstruction(const decoder::Instruction& judged);

  const decoder::Instruction& instruction;
  const Constraints& constraints;

  /// Its signature. An operand that this form lacks has no kind.
  std::span<const isa::Parameter> parameters() const {
    return instruction.operation().parameters();
  }
  const decoder::Operand& operand(unsigned i) const { return operands_[i]; }

  /// The first operand that `slot` names.
  decoder::Operand in(isa::Field slot) const;

  bool is(isa::Peculiarity peculiarity) const {
    return constraints.peculiarities.contains(peculiarity);
  }

 private:
  std::array<decoder::Operand, 6> operands_;
};

/// "s[4:5]", "vcc_lo", "a literal"
std::string describe(const decoder::Operand& operand);

/// "the destination", "src1"
std::string_view describe(isa::Field slot);

inline bool overlap(const decoder::Operand& a, const decoder::Operand& b) {
  return a.is_vector() && a.kind == b.kind && a.index < b.index + b.words &&
         b.index < a.index + a.words;
}

}  // namespace gfxsim::sim::encoding
