#pragma once

#include "sim/semantics/vocabulary/ports.h"
#include "sim/state/wave.h"

/// Makes a body into a handler for the interpreter.
namespace gfxsim::sim::GFXSIM_BACKEND {

/// A scalar body's view of its slots.
struct ScalarIo {
  uint32_t* frame;
  const MicroOp* op;

  Word word(unsigned i) const { return primitive::splat(frame[op->slots[i]]); }
  Word bit(unsigned i) const { return word(i); }
  Word immediate(unsigned i) const {
    return primitive::splat(op->slots[i] | uint32_t{op->slots[i + 1]} << 16);
  }
  primitive::Row row(unsigned i) const { return frame + op->slots[i]; }
  void set_word(unsigned i, Word value) const { primitive::store(frame + op->slots[i], value); }
  void set_bit(unsigned i, Word value) const { set_word(i, value); }
};

/// A vector body's view of its slots, in one half of the wave and one strip of that half.
template <unsigned kSlots, bool kAllActive>
struct StripIo {
  const MicroOp op;  // a copy, which no store to a register can change
  uint32_t* frame;
  size_t half;
  uint32_t exec;
  unsigned lane = 0;
  uint32_t* rows[kSlots] = {};
  uint32_t scalars[kSlots] = {};  // the values of masks and uniforms

  Word word(unsigned i) const { return primitive::load(rows[i] + lane); }
  Word bit(unsigned i) const { return primitive::expand_mask(scalars[i], lane); }
  Word uniform(unsigned i) const { return primitive::splat(scalars[i]); }
  Word immediate(unsigned i) const { return ScalarIo{frame, &op}.immediate(i); }
  Word table() const {
    return primitive::load(static_cast<const uint32_t*>(op.detail) + 32 * half + lane);
  }
  primitive::Row row(unsigned i) const { return frame + op.slots[i]; }

  void set_word(unsigned i, Word value) const {
    if constexpr (!kAllActive) {
      value = primitive::blend(primitive::expand_mask(exec, lane), value, word(i));
    }
    primitive::store(rows[i] + lane, value);
  }
  void set_bit(unsigned i, Word value) { scalars[i] |= primitive::compress_mask(value) << lane; }
};

/// Calls `visit` with each slot that belongs to a port of that kind.
template <auto kPorts, Port::Kind kKind, size_t kPort = 0>
void for_slots_of_kind(unsigned first_slot, auto visit) {
  if constexpr (kPort < kPorts.size()) {
    if constexpr (kPorts[kPort].kind == kKind) visit(first_slot);
    for_slots_of_kind<kPorts, kKind, kPort + 1>(first_slot + kPorts[kPort].slots(), visit);
  }
}

template <class Function, bool kAllActive>
void run_half(uint32_t* frame, const MicroOp* op, size_t half) {
  using Ports = Signature<Function>;
  const uint32_t exec = kAllActive ? ~0U : frame[slot::kExec + half];
  StripIo<Ports::kSlots, kAllActive> io{*op, frame, half, exec};
#pragma GCC unroll 12
  for (unsigned i = 0; i < Ports::kSlots; ++i) {
    io.rows[i] = frame + 32 * half + io.op.slots[i];
    asm("" : "+r"(io.rows[i]));  // one register for each row, since indexed addresses are slower
  }
  for_slots_of_kind<Ports::kInputs, Port::Kind::uniform>(
      0, [&](unsigned i) { io.scalars[i] = frame[io.op.slots[i]]; });
  for_slots_of_kind<Ports::kInputs, Port::Kind::bit>(
      0, [&](unsigned i) { io.scalars[i] = frame[io.op.slots[i] + half]; });

  if (exec != 0) {
    for (; io.lane < 32; io.lane += primitive::kStripLanes) Ports::evaluate(io);
  }

  // A mask is replaced whole, with zeros for the inactive lanes.
  for_slots_of_kind<Ports::kOutputs, Port::Kind::bit>(
      Ports::kInputSlots, [&](unsigned i) { frame[io.op.slots[i] + half] = io.scalars[i] & exec; });
}

/// Under any EXEC, from `half` on.
template <class Function>
[[gnu::flatten, gnu::noinline]] const Exit* run_masked(Wave& wave, const MicroOp* op, size_t half) {
  do {
    run_half<Function, false>(wave.frame, op, half);
  } while (++half < wave.halves);
  return run_next(wave, op);
}

template <class Function>
[[gnu::flatten]] const Exit* vector_handler(Wave& wave, const MicroOp* op) {
  // Without SIMD the merge costs little, and is not worth a second copy of every body.
  if constexpr (primitive::kStripLanes == 1) return run_masked<Function>(wave, op, 0);
  uint32_t* const frame = wave.frame;
  size_t half = 0;
  do {
    if (frame[slot::kExec + half] != ~0U) return run_masked<Function>(wave, op, half);
    run_half<Function, true>(frame, op, half);
  } while (++half < wave.halves);
  return run_next(wave, op);
}

template <class Function>
[[gnu::flatten]] const Exit* scalar_handler(Wave& wave, const MicroOp* op) {
  const ScalarIo io{wave.frame, op};
  Signature<Function>::evaluate(io);
  return run_next(wave, op);
}

template <class Function, bool kScalar>
constexpr void bind(Body& body) {
  if constexpr (kScalar) {
    body.handler = scalar_handler<Function>;
  } else {
    body.handler = vector_handler<Function>;
  }
}

}  // namespace gfxsim::sim::GFXSIM_BACKEND
