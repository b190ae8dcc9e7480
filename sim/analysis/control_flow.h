#pragma once

#include <cstdint>
#include <optional>

#include "decoder/instruction.h"

/// Where control can go after an instruction, as far as its own words tell.
namespace gfxsim::sim {

inline bool is_call(const isa::Operation& operation) {
  return operation.flow == isa::ControlFlow::call;
}

/// Whether control always goes elsewhere, and is not meant to come back.
inline bool is_jump(const isa::Operation& operation) {
  using enum isa::ControlFlow;
  return isa::EnumSet<isa::ControlFlow>{jump, relative_jump, trap_return}.contains(operation.flow);
}

/// Whether control may go either elsewhere or on to the next instruction, by some condition.
inline bool is_conditional_branch(const isa::Operation& operation) {
  return operation.flow == isa::ControlFlow::branch || operation.flow == isa::ControlFlow::join;
}

/// Whether it is one of the branches, jumps and calls that a compiler makes a kernel's flow from.
inline bool is_branch_or_call(const isa::Operation& operation) {
  using enum isa::ControlFlow;
  return isa::EnumSet<isa::ControlFlow>{branch, join, jump, relative_jump, call}.contains(
      operation.flow);
}

/// The number that a trap gives its handler.
inline unsigned trap_id(const decoder::Instruction& trap) { return trap.source(0).value & 0xff; }

inline bool ends_wave(const decoder::Instruction& instruction) {
  constexpr unsigned kDebugTrap = 3;  // goes on when no debugger is attached
  const isa::ControlFlow flow = instruction.operation().flow;
  return flow == isa::ControlFlow::end ||
         (flow == isa::ControlFlow::trap && trap_id(instruction) != kDebugTrap);
}

/// Whether control never goes on to the next instruction.
inline bool ends_path(const decoder::Instruction& instruction) {
  return ends_wave(instruction) || is_jump(instruction.operation());
}

/// Whether the instruction itself holds the distance to its destination.
inline bool has_label(const decoder::Instruction& instruction) {
  const isa::Operation& operation = instruction.operation();
  return operation.flow != isa::ControlFlow::next && operation.source_count != 0 &&
         operation.parameters().back().immediate == isa::Immediate::label;
}

/// Where the label of the instruction at `place` leads, if it has one. A place may be an address,
/// or an offset from any origin.
template <class Place>
std::optional<Place> branch_target(const decoder::Instruction& instruction, Place place) {
  if (!has_label(instruction)) return std::nullopt;
  const uint64_t words =
      instruction.words().size() + instruction.source(instruction.source_count() - 1).value;
  return static_cast<Place>(place + 4 * words);
}

/// The source that gives the destination of a branch, a jump or a call that has no label.
inline std::optional<decoder::Operand> computed_destination(
    const decoder::Instruction& instruction) {
  using enum isa::ControlFlow;
  const isa::Operation& operation = instruction.operation();
  if (has_label(instruction)) return std::nullopt;
  if (is_jump(operation)) return instruction.source(0);
  if (operation.flow != branch && operation.flow != call) return std::nullopt;
  return instruction.source(instruction.source_count() - 1);
}

}  // namespace gfxsim::sim
