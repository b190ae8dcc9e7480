#pragma once

#include <cstdint>

#include <asmjit/x86.h>

#include "sim/jit/graph.h"

namespace gfxsim::sim::jit {

/// The one AVX2 instruction that computes a kind of node.
struct VectorInstruction {
  enum class Form : uint8_t {
    whole,
    widens,      // its last source is half a register
    narrows,     // its result is
    accumulates  // its last source becomes the result
  };

  Op op;
  asmjit::x86::Inst::Id id;
  asmjit::x86::Inst::Id on_f64 = asmjit::x86::Inst::kIdNone;
  Form form = Form::whole;
  int16_t control = -1;  // its own immediate, if it has one
};

/// Throws if the node takes more than one.
const VectorInstruction& vector_instruction(Op op);

}  // namespace gfxsim::sim::jit
