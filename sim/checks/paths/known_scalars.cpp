#include "sim/checks/paths/known_scalars.h"

#include <algorithm>

#include "sim/checks/paths/code_words.h"
#include "sim/state/register_slot.h"

namespace gfxsim::sim {
namespace {

using decoder::Instruction;
using decoder::Operand;
using decoder::OperandKind;
using decoder::Role;

std::optional<uint64_t> relocated_pointer(const CodeObject& code, uint64_t address) {
  const auto found = std::ranges::find(code.relocations, address, &Relocation::address);
  if (found == code.relocations.end() || found->absolute) return std::nullopt;
  return found->value;
}

/// Bit 32 of a 32-bit sum or difference is its carry.
std::optional<uint64_t> compute(std::string_view name, uint64_t a, uint64_t b,
                                std::optional<uint64_t> carry) {
  if (name == "s_mov_b32" || name == "s_mov_b64") return a;
  if (name == "s_sext_i32_i16") return static_cast<int16_t>(a);
  if (name == "s_abs_i32") return std::abs(int64_t{static_cast<int32_t>(a)});
  if (name == "s_add_u32" || name == "s_add_i32" || name == "s_add_nc_u64") return a + b;
  if (name == "s_sub_u32" || name == "s_sub_i32" || name == "s_sub_nc_u64") return a - b;
  if (name == "s_addc_u32" && carry) return a + b + *carry;
  if (name == "s_subb_u32" && carry) return a - b - *carry;
  return std::nullopt;
}

}  // namespace

std::optional<uint64_t> KnownScalars::step(const Site& site, uint64_t address,
                                           const CodeObject& code) {
  const Instruction& instruction = site.instruction;
  const std::string_view name = instruction.operation().name;
  const bool reads_pc = name == "s_getpc_b64";
  if (words_.empty() && !reads_pc) return std::nullopt;
  if (name == "v_writelane_b32") {
    const auto lane = lane_key(instruction.result(0), instruction.source(1));
    const bool has_room = words_.size() < kMostWords;
    if (lane) set_word(*lane, has_room ? value(instruction.source(0)) : std::nullopt);
    return std::nullopt;
  }

  const std::optional<uint64_t> result = reads_pc ? address + 4 : result_of(instruction, code);
  // Lanes are not forgotten: a function that spills to them restores them.
  for (const RegisterUse& written : site.footprint.writes()) {
    if (written.is_vector()) continue;
    std::erase_if(words_, [&](auto known) {
      return known.first >= written.first && known.first < written.end();
    });
  }
  const bool has_literal = instruction.words().size() > 1;
  if (!result || (has_literal && names_undefined_symbol(code, instruction, address))) return {};
  const Operand destination = instruction.result(0);
  const std::optional<Slot> first = scalar_register(destination);
  if (!first) return std::nullopt;
  set(*first, destination.words, *result);
  if (name.ends_with("_u32")) set_word(slot::kScc, *result >> 32 & 1);

  if (name == "s_load_b64" || name == "s_add_nc_u64") return result;
  if (name != "s_addc_u32" || *first == 0) return std::nullopt;
  const std::optional<uint64_t> low = word(*first - 1);
  return low ? std::optional(*low | *result << 32) : std::nullopt;
}

std::optional<uint64_t> KnownScalars::result_of(const Instruction& instruction,
                                                const CodeObject& code) const {
  const isa::Operation& operation = instruction.operation();
  if (operation.name == "v_readlane_b32") {
    const auto lane = lane_key(instruction.source(0), instruction.source(1));
    return lane ? word(*lane) : std::nullopt;
  }
  if (operation.name == "s_load_b64") {
    const auto base = value(instruction.operand(Role::scalar_base));
    if (!base || instruction.operand(Role::scalar_offset).kind != OperandKind::none) return {};
    return relocated_pointer(code, *base + instruction.field(isa::Field::offset));
  }
  if (operation.unit != isa::Unit::salu || instruction.source_count() == 0) return std::nullopt;
  const auto a = value(instruction.source(0));
  const auto b = instruction.source_count() > 1 ? value(instruction.source(1)) : a;
  return a && b ? compute(operation.name, *a, *b, word(slot::kScc)) : std::nullopt;
}

std::optional<uint64_t> KnownScalars::value(const Operand& source) const {
  if (source.kind == OperandKind::inline_constant || source.kind == OperandKind::literal) {
    return source.words == 1 ? static_cast<uint32_t>(source.value) : source.value;
  }
  const std::optional<Slot> first = scalar_register(source);
  if (!first) return std::nullopt;
  const auto low = word(*first);
  const auto high = source.words == 1 ? 0 : word(*first + 1);
  return low && high ? std::optional(*low | *high << 32) : std::nullopt;
}

void KnownScalars::set(Register first, unsigned words, uint64_t value) {
  set_word(first, value);
  if (words > 1) set_word(first + 1, value >> 32);
}

std::optional<KnownScalars::Key> KnownScalars::lane_key(const Operand& vgpr,
                                                        const Operand& lane) const {
  const auto number = value(lane);
  return number ? std::optional<Key>((kFirstVgpr + vgpr.index) * 64 + *number % 64) : std::nullopt;
}

std::optional<uint64_t> KnownScalars::word(Key key) const {
  const auto found = std::ranges::find(words_, key, &std::pair<Key, uint32_t>::first);
  return found != words_.end() ? std::optional<uint64_t>(found->second) : std::nullopt;
}

void KnownScalars::set_word(Key key, std::optional<uint64_t> value) {
  std::erase_if(words_, [key](auto known) { return known.first == key; });
  if (value) words_.emplace_back(key, static_cast<uint32_t>(*value));
}

}  // namespace gfxsim::sim
