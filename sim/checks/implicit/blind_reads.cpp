#include "sim/checks/implicit/blind_reads.h"

#include <algorithm>

namespace gfxsim::sim {
namespace {

using decoder::Instruction;

/// How far a saved value is followed. Past that it gets the benefit of the doubt.
constexpr unsigned kLookAhead = 256;

bool is_any(const Instruction& instruction, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) {
    return instruction.operation().name.starts_with(prefix);
  });
}

bool merges_masks(const Instruction& instruction) {
  return is_any(instruction, {"s_and_b", "s_or_b", "s_xor_b", "s_and_not1_b", "s_or_not1_b"});
}

bool is_spill(const Instruction& instruction, const RegisterUse& read) {
  return is_any(instruction, {"v_writelane_b32"}) && read.field == isa::Field::src0;
}

bool is_save(const Instruction& instruction, const RegisterUse& read) {
  if (read.first != slot::kScc) return is_any(instruction, {"s_mov_b"});
  return is_any(instruction, {"s_cselect_b"}) &&
         instruction.source(1).kind == decoder::OperandKind::inline_constant &&
         instruction.source(1).value == 0;
}

/// Whether `reader` puts the copy of `state` back, or passes it on in its turn.
bool only_passes_on(const Instruction& reader, const RegisterUse& copy, const RegisterUse& state) {
  if (is_spill(reader, copy)) return true;
  if (state.first == slot::kScc) return is_any(reader, {"s_cmp_lg_u", "s_bitcmp1_b"});
  return is_any(reader, {"s_mov_b"}) || (state.first != slot::kM0 && merges_masks(reader));
}

/// Follows the code after a save, as far as it is straight, to the first reader of the copy.
bool is_kept_for_later(const Probes& probes, const RegisterUse& state) {
  const Footprint save(probes.instruction());
  if (save.writes().empty()) return true;
  uint64_t address = probes.step().address + probes.instruction().words().size_bytes();
  for (unsigned i = 0; i < kLookAhead; ++i) {
    Instruction next;
    if (probes.context().decoder.decode(probes.context().code_at(address), next) !=
            decoder::DecodeStatus::ok ||
        is_any(next, {"s_endpgm"})) {
      return false;
    }
    const Footprint footprint(next);
    for (const RegisterUse& read : footprint.reads()) {
      if (read.overlaps(save.writes().front())) return only_passes_on(next, read, state);
    }
    if (footprint.writes(save.writes().front()) ||
        is_any(next, {"s_branch", "s_cbranch", "s_setpc", "s_swappc", "s_call", "s_add_pc"})) {
      break;
    }
    address += 4 * next.words().size();
  }
  return true;
}

}  // namespace

bool is_blind_read(const Probes& probes, const RegisterUse& read) {
  const Instruction& instruction = probes.instruction();
  // s_set_gpr_idx_on and s_barrier_signal_isfirst read only what they leave as it was.
  if (instruction.operation().unit == isa::Unit::control &&
      read.way == RegisterUse::Way::implicit && Footprint(instruction).writes(read)) {
    return true;
  }
  if (read.overlaps({slot::kVcc, 2}) && merges_masks(instruction)) return true;
  return is_spill(instruction, read) ||
         (is_save(instruction, read) && is_kept_for_later(probes, read));
}

}  // namespace gfxsim::sim
