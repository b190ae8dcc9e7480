#include "sim/lowering/alu.h"
#include "sim/lowering/rule.h"
#include "sim/lowering/subword.h"

namespace gfxsim::sim {
namespace {

using decoder::Operand;

/// Writes two values that may each be the other's destination.
void move_both(Builder& b, Slot first, Slot first_value, Slot second, Slot second_value) {
  const Slot saved = b.apply("v_mov_b32", {second_value});
  b.emit("v_mov_b32", {first_value, first});
  b.emit("v_mov_b32", {saved, second});
}

RULE(v_dual) = lower_dual_alu;

RULE(v_swap_b32) = [](Builder& b) {
  const Slot x = b.vector_register(b.instruction().result(0));
  const Slot y = b.vector_register(b.instruction().source(0));
  move_both(b, x, y, y, x);
};

RULE(v_swap_b16) = [](Builder& b) {
  const Operand x = b.instruction().result(0);
  const Operand y = b.instruction().source(0);
  const Slot from_x = extract(b, b.vector_register(x), Subword::half(x.high));
  const Slot from_y = extract(b, b.vector_register(y), Subword::half(y.high));
  for (const auto& [to, value] : {std::pair{x, from_y}, {y, from_x}}) {
    b.move(b.vector_register(to), insert(b, b.vector_register(to), Subword::half(to.high), value));
  }
};

// Unlike other packed operations it takes one word from each source, and both by op_sel.
RULE(v_pk_mov_b32) = [](Builder& b) {
  const auto word = [&](const Operand& source) { return b.row(source, source.high ? 1 : 0); };
  const Operand result = b.instruction().result(0);
  const Slot low = word(b.instruction().source(0));
  const Slot high = word(b.instruction().source(1));
  move_both(b, b.vector_register(result, 0), low, b.vector_register(result, 1), high);
};

RULE(v_writelane_b32) = [](Builder& b) {
  const Slot value = b.scalar(b.instruction().source(0));
  const Slot lane = b.scalar(b.instruction().source(1));
  b.add(ir::LaneWrite{value, lane, b.vector_register(b.instruction().result(0))});
};

}  // namespace
}  // namespace gfxsim::sim
