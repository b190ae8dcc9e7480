// Where each kind of operand is in a wave's frame.

#include <optional>

#include <fmt/format.h>

#include "sim/lowering/builder.h"
#include "sim/lowering/lds.h"
#include "sim/state/register_slot.h"
#include "sim/state/scratch.h"

namespace gfxsim::sim {
namespace {

using decoder::Operand;
using decoder::OperandKind;
using decoder::Special;

std::optional<uint64_t> constant_value(const Operand& operand) {
  constexpr uint64_t kShared = uint64_t{kSharedAperture} << 32;
  constexpr uint64_t kPrivate = uint64_t{kPrivateAperture} << 32;
  switch (operand.kind) {
    case OperandKind::none: return 0;
    case OperandKind::inline_constant:
    case OperandKind::literal:
    case OperandKind::immediate: return operand.value;
    case OperandKind::special: break;
    default: return std::nullopt;
  }
  switch (static_cast<Special>(operand.index)) {
    case Special::null: return 0;
    case Special::shared_base: return kShared;
    case Special::shared_limit: return kShared | UINT32_MAX;
    case Special::private_base: return kPrivate;
    case Special::private_limit: return kPrivate | UINT32_MAX;
    default: return std::nullopt;
  }
}

uint32_t word_of(uint64_t value, unsigned word) { return value >> (32 * (word % 2)); }

[[noreturn]] void wrong_kind(std::string_view needed) {
  throw WaveFault{FaultKind::illegal_instruction, fmt::format("an operand must be {}", needed)};
}

}  // namespace

Slot Builder::scalar_constant(uint32_t value) {
  if (const auto ready = layout().find_constant(value)) return *ready;
  return apply("scalar_literal", SlotList().add_immediate(value));
}

Slot Builder::constant_row(uint32_t value) {
  if (const auto ready = layout().find_constant(value)) return *ready;
  return apply("literal", SlotList().add_immediate(value));
}

Slot Builder::scalar(const Operand& source, unsigned word) {
  if (const auto first = scalar_register(source)) return *first + word;
  if (const auto value = constant_value(source)) return scalar_constant(word_of(*value, word));
  if (source.is_vector()) wrong_kind("a scalar, not a vector register");
  if (source.is(Special::flat_scratch_base_lo) || source.is(Special::flat_scratch_base_hi)) {
    const Slot pair = new_scalar();
    call({.writes = {ir::scalars(pair, 2)}},
         [pair](Wave& wave) { wave.set_pair(pair, GlobalScratchAddress::of(wave).bits); });
    return pair + (source.words == 1 && source.is(Special::flat_scratch_base_hi) ? 1 : word % 2);
  }

  const bool is_exec = source.is(Special::execz);
  if (!is_exec && !source.is(Special::vccz) && !source.is(Special::scc)) {
    unsupported("this special operand");
  }
  if (word != 0) return scalar_constant(0);
  if (source.is(Special::scc)) return apply("scalar_and", {slot::kScc, scalar_constant(1)});
  const Slot mask = is_exec ? slot::kExec : slot::kVcc;
  return apply("scalar_is_zero", {mask, upper_half_of(mask)});
}

Slot Builder::scalar_destination(const Operand& result, unsigned word) const {
  if (const auto first = scalar_register(result)) return *first + word;
  if (!result.is(Special::null)) wrong_kind("a scalar register that can be written");
  return slot::kSink + word;
}

Slot Builder::scalar_pair(const Operand& source) {
  if (const auto first = scalar_register(source)) return *first;
  const Slot low = scalar(source, 0);
  const Slot high = scalar(source, 1);
  if (low == high) return low;  // a constant's row
  const Slot pair = new_scalar();
  emit("s_mov_b64", {low, high, pair, Slot(pair + 1)});
  return pair;
}

Slot Builder::lane_mask(const Operand& source) {
  const Slot mask = scalar_pair(source);
  if (!is_misaligned_mask(mask)) return mask;
  const Slot copy = new_scalar();
  copy_mask(copy, mask);
  return copy;
}

void Builder::copy_mask(Slot to, Slot from) {
  if (lanes() == 32) {
    emit("s_mov_b32", {from, to});
  } else {
    emit("s_mov_b64", {from, Slot(from + 1), to, Slot(to + 1)});
  }
}

Slot Builder::upper_half_of(Slot mask) { return lanes() == 64 ? mask + 1 : scalar_constant(0); }

Slot Builder::row(const Operand& source, unsigned word) {
  if (source.is_vector()) return vector_register(source, word);
  if (source.is(Special::lds_direct) && source.words == 1) return load_lds_direct(*this);
  if (const auto value = constant_value(source)) return constant_row(word_of(*value, word));
  return apply("broadcast", {scalar(source, word)});
}

Slot Builder::vector_register(const Operand& operand, unsigned word) const {
  if (!operand.is_vector()) wrong_kind("a vector register");
  const unsigned number = operand.index + word;
  return operand.kind == OperandKind::agpr ? layout().agpr(number) : layout().vgpr(number);
}

}  // namespace gfxsim::sim
