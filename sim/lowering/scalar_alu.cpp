#include "sim/lowering/alu.h"
#include "sim/lowering/float_control.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Operand;

Slot modified_source(Builder& b, const Body& body, const Port& port, const Operand& source) {
  Slot value = b.scalar(source);
  if (source.high || body.is(Trait::reads_high_half)) {
    value = b.apply("s_pack_hh_b32_b16", {value, b.scalar_constant(0)});
  }
  const uint32_t sign = 1U << (port.bits - 1);
  if (source.abs) value = b.apply("scalar_and", {value, b.scalar_constant(~sign)});
  if (source.neg) value = b.apply("scalar_xor", {value, b.scalar_constant(sign)});
  return flushes_input(b, body, port) ? b.apply(float_step("scalar_flush", port), {value}) : value;
}

Slot operand_slot(Builder& b, const Body& body, const Port& port, unsigned source, unsigned word) {
  const Operand operand = b.instruction().source(source);
  if (port.kind == Port::Kind::row) return b.vector_register(operand);
  if (port.kind == Port::Kind::real) return modified_source(b, body, port, operand);
  return b.scalar(operand, word);
}

Slot implicit_slot(Builder& b, const Port& port, unsigned word) {
  switch (port.origin) {
    case Port::Origin::old_result: return b.scalar(b.instruction().result(0), word);
    case Port::Origin::exec: return slot::kExec + word;
    case Port::Origin::active_lanes: return word == 0 ? slot::kExec : b.upper_half_of(slot::kExec);
    case Port::Origin::last_lane: return b.scalar_constant(b.lanes() - 1);
    case Port::Origin::float_mode: return b.scalar_constant(float_mode_bits(b));
    default: return slot::kScc;
  }
}

/// For a body whose one result is an f16, under MODE.FP16_OVFL.
void emit_without_overflow(Builder& b, const Body& body, const SlotList& slots) {
  const auto rounded = [&](Rounding rounding) {
    SlotList aside = slots;
    const Slot value = aside[slots.size() - 1] = b.new_scalar();
    b.emit(body, aside, rounding);
    return value;
  };
  b.emit("scalar_limit_overflow_f16",
         {rounded(rounding_for(b, body)), rounded(Rounding::toward_zero), slots[slots.size() - 1]});
}

void modify_result(Builder& b, const Body& body, Slot result) {
  const Port& port = body.outputs.front();
  if (flushes_result(b, body, port)) b.emit(float_step("scalar_flush", port), {result, result});
  if (const int power = omod_power(b, b.instruction(), body); power != 0) {
    b.emit(float_step("scalar_omod", port), {result, b.scalar_constant(power), result});
  }
  if (b.instruction().field(Field::clamp) != 0) {
    b.emit(float_step("scalar_clamp", port),
           {result, b.scalar_constant(float_mode_bits(b)), result});
  }
}

bool is_operand(const Port& port) {
  return port.origin == Port::Origin::operand && port.kind != Port::Kind::bit;
}

}  // namespace

void lower_scalar_alu(Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  const Body& body = b.body(instruction.operation().name);

  SlotList slots;
  unsigned source = 0;
  for (const Port& port : body.inputs) {
    for (unsigned word = 0; word < port.slots(); ++word) {
      slots.add(is_operand(port) ? operand_slot(b, body, port, source, word)
                                 : implicit_slot(b, port, word));
    }
    if (is_operand(port)) ++source;
  }
  const unsigned first_result = slots.size();
  for (const Port& port : body.outputs) {
    for (unsigned word = 0; word < port.slots(); ++word) {
      slots.add(is_operand(port) ? b.scalar_destination(instruction.result(0), word)
                                 : implicit_slot(b, port, word));
    }
  }

  const Port& result = body.outputs.front();
  const bool is_real = result.kind == Port::Kind::real;
  if (is_real && result.bits == 16 && !result.pair && b.mode().fp16_overflow()) {
    emit_without_overflow(b, body, slots);
  } else {
    b.emit(body, slots, rounding_for(b, body));
  }
  if (is_real) modify_result(b, body, slots[first_result]);
}

}  // namespace gfxsim::sim
