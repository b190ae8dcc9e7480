#include "sim/analysis/condition_results.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sim/analysis/scalar_body.h"
#include "sim/state/register_slot.h"

namespace gfxsim::sim {
namespace {

using Domain = Predicate::Domain;
using Part = isa::ConditionRole::Kind;
using Terms = std::span<const Term>;

/// Terms can describe the result of an operation, SCC, both or neither.
struct Outputs {
  std::optional<Choice> result;
  std::optional<Choice> scc;
};

/// Works out one operation on terms. Its last input is SCC for a select, and EXEC for a vector
/// operation or one that saves EXEC.
class Evaluator {
 public:
  Evaluator(const isa::Operation& operation, const Conditions& conditions)
      : operation_(operation), role_(isa::condition_role(operation)), conditions_(conditions) {}

  /// Inputs that depend on one condition give outputs that depend on it too.
  Outputs on_registers(Terms inputs) const {
    std::optional<Predicate> condition;
    bool has_one_condition = true;
    std::vector<Term> if_true;
    std::vector<Term> if_false;
    std::vector<Term> regardless;
    for (const Term& input : inputs) {
      const Choice value = input.is_registers() ? conditions_.value_in(input) : Choice::of(input);
      if (value.condition && !condition) condition = value.condition;
      has_one_condition &= !value.condition || value.condition == condition;
      if_true.push_back(value.if_true);
      if_false.push_back(value.if_false);
      regardless.push_back(value.condition ? input : value.if_true);
    }
    Outputs outputs = on_terms(regardless);
    if (!condition || !has_one_condition) return outputs;
    const Outputs one = on_terms(if_true);
    const Outputs other = on_terms(if_false);
    for (const auto output : {&Outputs::result, &Outputs::scc}) {
      const std::optional<Choice>& a = one.*output;
      const std::optional<Choice>& b = other.*output;
      if (a && b && !a->condition && !b->condition)
        outputs.*output = conditions_.choose(*condition, a->if_true, b->if_true);
    }
    return outputs;
  }

 private:
  Outputs on_terms(Terms inputs) const {
    // The lanes of a VGPR may differ, unless it is known to hold a term.
    const auto is_vgpr = [](const Term& term) { return term.first >= kFirstVgpr; };
    if (std::ranges::any_of(inputs, is_vgpr)) return {};
    const Term& first = inputs.front();
    switch (role_.kind) {
      case Part::copy: return {Choice::of(first)};
      case Part::save_exec: return {Choice::of(inputs.back())};
      case Part::select:
        if (!inputs[2].is_number()) return {};
        return {Choice::of(inputs[inputs[2].bits != 0 ? 0 : 1])};
      case Part::select_lanes: return {select_lanes(inputs)};
      case Part::compare: return compare(inputs);
      case Part::test_bit: return {.scc = test_bit(first, inputs[1])};
      case Part::branch:
        return {truth({Domain::unsigned_numbers, first, role_.relations, Term::zero(first.words)})};
      default: return bitwise(inputs);
    }
  }

  Choice truth(const Predicate& predicate) const {
    return conditions_.choose(predicate, Term::ones(1), Term::zero(1));
  }

  static std::optional<Choice> select_lanes(Terms inputs) {
    const Term& mask = inputs[2];
    const bool is_exec = mask.is_registers() && mask == inputs.back();
    if (is_exec || mask == Term::ones(mask.words)) return Choice::of(inputs[1]);
    return mask == Term::zero(mask.words) ? std::optional(Choice::of(inputs[0])) : std::nullopt;
  }

  Outputs compare(Terms inputs) const {
    const isa::Type type = operation_.parameters()[operation_.result_count].type;
    if (isa::is_16_bit(type)) return {};
    const bool is_signed = type == isa::Type::i32 || type == isa::Type::i64;
    const Domain integers = is_signed ? Domain::signed_numbers : Domain::unsigned_numbers;
    const Predicate predicate(isa::is_float(type) ? Domain::floats : integers, inputs[0],
                              role_.relations, inputs[1]);
    if (operation_.unit == isa::Unit::salu) return {.scc = truth(predicate)};
    const Term& exec = inputs.back();
    return {conditions_.choose(predicate, exec, Term::zero(exec.words))};
  }

  std::optional<Choice> test_bit(const Term& value, const Term& position) const {
    if (!position.is_number()) return std::nullopt;
    const Term bit = Term::number(uint64_t{1} << position.bits % (32 * value.words), value.words);
    return truth({Domain::common_bits, value, role_.relations, bit});
  }

  Outputs bitwise(Terms inputs) const {
    const uint8_t words = inputs.front().words;
    const auto is_nonzero = [&](const Term& term) {
      return conditions_.decide(Predicate::is_nonzero(term)) == true;
    };
    std::optional<Term> result = exact_bitwise(inputs);
    if (!result && role_.kind == Part::bit_or && std::ranges::any_of(inputs, is_nonzero))
      result = Term::nonzero(words);
    if (result) return {Choice::of(*result), truth(Predicate::is_nonzero(*result))};
    if (role_.kind != Part::bit_and && role_.kind != Part::bit_and_not) return {};

    const Predicate has_bits(
        role_.kind == Part::bit_and ? Domain::common_bits : Domain::missing_bits, inputs[0],
        {isa::Relation::greater}, inputs[1]);
    const Term& mask = has_bits.b();
    const bool is_one_bit = role_.kind == Part::bit_and && std::has_single_bit(mask.bits);
    return {
        conditions_.choose(has_bits, is_one_bit ? mask : Term::nonzero(words), Term::zero(words)),
        truth(has_bits)};
  }

  /// Each bit is worked out by itself. So where the inputs have only one unknown, trying that as
  /// zero and as all ones shows whether the result is a number or the unknown itself.
  std::optional<Term> exact_bitwise(Terms inputs) const {
    const Term& a = inputs.front();
    const Term& b = inputs.back();
    if (!a.is_number() && !b.is_number() && (a != b || !a.is_registers())) return std::nullopt;
    const auto with = [&](uint64_t unknown) {
      const std::array values{a.is_number() ? a.bits : unknown, b.is_number() ? b.bits : unknown};
      return Term::number(*run_scalar_body(operation_, values).value, a.words);
    };
    const Term with_zero = with(0);
    const Term with_ones = with(~uint64_t{0});
    if (with_zero == with_ones) return with_zero;
    if (with_zero != Term::zero(a.words) || with_ones != Term::ones(a.words)) return std::nullopt;
    return a.is_number() ? b : a;
  }

  const isa::Operation& operation_;
  const isa::ConditionRole& role_;
  const Conditions& conditions_;
};

std::optional<Term> term_of(const decoder::Operand& operand) {
  using enum decoder::OperandKind;
  if (operand.neg || operand.abs || operand.high) return std::nullopt;
  if (operand.kind == inline_constant || operand.kind == literal || operand.kind == immediate)
    return Term::number(operand.value, operand.words);
  if (operand.kind == vgpr) return Term::in(kFirstVgpr + operand.index, operand.words);
  const std::optional<Slot> first = scalar_register(operand);
  return first ? std::optional(Term::in(*first, operand.words)) : std::nullopt;
}

bool has_modifiers(const decoder::Instruction& instruction) {
  return instruction.descriptor().modifier != isa::FormatModifier::none ||
         instruction.field(isa::Field::clamp) != 0 || instruction.field(isa::Field::omod) != 0;
}

}  // namespace

std::vector<Binding> condition_results(const decoder::Instruction& instruction,
                                       const Conditions& conditions) {
  if (has_modifiers(instruction)) return {};
  const isa::Operation& operation = instruction.operation();
  const Part part = isa::condition_role(operation).kind;
  const Term scc = Term::in(slot::kScc, 1);
  const Term exec = Term::in(slot::kExec, instruction.wave_size() / 32);

  std::vector<Term> inputs;
  for (unsigned i = 0; i < instruction.source_count(); ++i) {
    const std::optional<Term> input = term_of(instruction.source(i));
    if (!input) return {};
    inputs.push_back(*input);
  }
  if (part == Part::select) inputs.push_back(scc);
  if (part == Part::save_exec || operation.unit == isa::Unit::valu) inputs.push_back(exec);

  const Outputs outputs = Evaluator(operation, conditions).on_registers(inputs);
  std::vector<Binding> results;
  if (const auto holder = outputs.result ? term_of(instruction.result(0)) : std::nullopt) {
    const bool is_overwritten =
        part == Part::save_exec && holder->registers().overlaps(exec.registers());
    if (!is_overwritten && holder->words == outputs.result->if_true.words)
      results.push_back({*holder, *outputs.result});
  }
  if (outputs.scc) results.push_back({scc, *outputs.scc});
  return results;
}

Choice branch_outcome(const isa::Operation& branch, Term tested, const Conditions& conditions) {
  return *Evaluator(branch, conditions).on_registers({&tested, 1}).result;
}

}  // namespace gfxsim::sim
