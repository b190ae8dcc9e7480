#pragma once

#include <functional>

#include "sim/jit/primitives.h"
#include "sim/semantics/micro_op.h"
#include "sim/semantics/recording.h"

namespace gfxsim::sim::jit {

/// Emits recorded bodies that work on a wave's frame.
class BodyEmitter {
 public:
  BodyEmitter(asmjit::x86::Compiler& cc, const asmjit::x86::Gp& frame, unsigned lanes);

  /// `body` is one of the recorder's.
  void emit(const Body& body, const MicroOp& op);

  /// Emits a loop over the wave, eight lanes at a time, in which the next three are valid.
  void for_each_strip(const std::function<void()>& emit_strip);
  asmjit::x86::Mem lanes_of(Slot row) const;
  asmjit::x86::Ymm expand_mask(Slot mask);
  void merge(Slot row, const asmjit::x86::Ymm& value, Slot mask);

  asmjit::x86::Mem scalar(Slot slot) const { return asmjit::x86::dword_ptr(frame_, 4 * slot); }

 private:
  void evaluate(const Recording& recording, const MicroOp& op, bool is_scalar);
  asmjit::x86::Ymm read(const Recording::Node& node, const MicroOp& op, bool is_scalar);
  asmjit::x86::Ymm read_lanes(Slot row, const asmjit::x86::Ymm& lanes);
  void write_mask(Slot mask, const asmjit::x86::Ymm& truth);
  asmjit::x86::Mem mask_byte(Slot mask) const;

  asmjit::x86::Compiler& cc_;
  asmjit::x86::Gp frame_;
  unsigned lanes_;
  asmjit::x86::Gp strip_;         // counts strips, and so the bytes of a mask
  asmjit::x86::Gp strip_offset_;  // in bytes, along a row
};

}  // namespace gfxsim::sim::jit
