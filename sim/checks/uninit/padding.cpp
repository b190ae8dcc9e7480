#include "sim/checks/uninit/padding.h"

#include <bit>
#include <cstring>
#include <optional>

#include "sim/checks/uninit/bit_rules.h"
#include "sim/loader/parameter_type.h"

namespace gfxsim::sim::uninit {
namespace {

using Holds = Pointee::Kind;

/// The least size of a structure with a whole dword of padding, and also the greatest alignment
/// that a structure gets by default.
constexpr unsigned kVectorBytes = 16;

Pointee pointee_of(const ParameterType& type) {
  if (type.is_raw_memory) return {Holds::bytes, 1};
  if (!type.element.empty()) {
    // HIP's own vectors of three are structures without padding.
    const bool is_triple = type.count == 3 && !type.name.starts_with("HIP_vector_type");
    return {is_triple         ? Holds::triples
            : type.count == 4 ? Holds::quads
                              : Holds::numbers,
            bits_of_number(type.element) / 8};
  }
  return {type.name.empty() || type.name.starts_with("void") ? Holds::unknown : Holds::structures};
}

/// Whether each element of that many bytes is written, or else unwritten, as a whole.
bool has_whole_elements(uint32_t unwritten, unsigned element_bytes) {
  for (unsigned at = 0; at < 4; at += element_bytes) {
    const uint32_t part = unwritten >> 8 * at & low_bytes(element_bytes);
    if (part != 0 && part != low_bytes(element_bytes)) return false;
  }
  return true;
}

/// A compiler computes with the fourth place of a vector of three as with the others.
bool is_only_fourth(const StoredWord& word, unsigned number_bytes) {
  const unsigned first = std::countr_zero(word.shadow.unwritten) / 8;
  return (word.address + first) / number_bytes % 4 == 3;
}

/// A packed instruction computes the fourth place of a vector of three halves along with the third,
/// from whatever its registers held. This recognises that where no type says what is stored.
bool ends_three_halves(const StoredWord& word, Pointee destination) {
  const bool is_untyped = destination.kind == Holds::unknown || destination.kind == Holds::bytes ||
                          destination.kind == Holds::structures;
  return is_untyped && word.shadow.origin.kind == Origin::Kind::frame && word.lane_bytes == 8 &&
         is_only_fourth(word, 2);
}

/// An unwritten byte or half, or some bits of one, with zeros above.
bool is_widened(const StoredWord& word) {
  const uint32_t unwritten = word.shadow.unwritten;
  return unwritten <= low_bytes(word.bytes / 2) && (unwritten & 1) != 0 &&
         (word.value & low_bytes(word.bytes) & ~unwritten) == 0;
}

/// The harm of a word that has been widened, masked, shifted or merged. None if that can have been
/// part of a copy.
std::optional<Harm> harm_of_repacking(const StoredWord& word, Pointee destination) {
  const uint32_t unwritten = word.shadow.unwritten;
  if (destination.kind == Holds::bytes && is_widened(word)) return Harm::spoils;
  if (destination.number_bytes != 0) {
    if (has_whole_elements(unwritten, destination.number_bytes)) return std::nullopt;
    return Harm::spoils;
  }
  if (is_widened(word)) return Harm::spoils;
  if (has_whole_elements(unwritten, 1)) return std::nullopt;
  // Setting a bit-field leaves the bits around it as they were.
  const bool is_field =
      destination.kind == Holds::structures || !in_every_byte(unwritten, word.bytes);
  return is_field ? Harm::none : Harm::spoils;
}

/// Whether the unwritten bits of a partly written word can be padding.
bool is_padded(const StoredWord& word, Pointee destination) {
  const uint32_t unwritten = word.shadow.unwritten;
  if (!has_whole_elements(unwritten, 1)) return true;
  // Structures may be copied as words, but hardly as smaller numbers.
  if (destination.kind == Holds::numbers && destination.number_bytes < 4) return false;
  const auto is_unwritten = [&](uint64_t i) { return i < 4 && (unwritten >> 8 * i & 0xff) != 0; };
  for (unsigned i = 0; i < word.bytes; ++i) {
    if (is_unwritten(i) && padding_alignment(i, is_unwritten) == 0) return false;
  }
  return true;
}

/// A vector of three 64-bit elements takes 32 bytes, and LLVM stores its last with the padding.
bool ends_three_wide_elements(const StoredWord& word) {
  return word.padding_alignment == 16 && word.lane_bytes == 16 && word.has_written_part &&
         word.address % 32 >= 24;
}

/// Whether a wholly unwritten word can be a structure's padding. The distance between the lanes'
/// addresses shows how large the structure can be.
bool fits_structure(const StoredWord& word, unsigned alignment, Pointee destination) {
  if (alignment == 0 || word.address % alignment == 0) return false;
  const bool is_declared = destination.kind == Holds::structures;
  if (!is_declared && !word.has_written_part) return false;
  // The lanes may also share each structure, as words or as pairs of which only some have a gap.
  const bool is_piece = word.lane_bytes <= 4 ||
                        (word.lane_bytes == 8 && word.has_written_part && word.has_written_lane);
  const bool is_shared_copy = is_declared && is_piece && word.lane_distance == word.lane_bytes;
  if (word.lane_distance == 0 || is_shared_copy) return alignment <= kVectorBytes;
  return word.lane_distance % alignment == 0 &&
         (alignment <= 4 || word.lane_distance >= kVectorBytes);
}

Harm harm_of_whole_word(const StoredWord& word, Pointee destination, bool is_compiled) {
  if (destination.kind == Holds::numbers || (destination.kind == Holds::bytes && word.bytes == 1))
    return Harm::spoils;
  const unsigned at_source = word.shadow.origin.padding_alignment;
  if ((at_source != 0 && at_source <= 4 && word.bytes < 4) || ends_three_wide_elements(word))
    return Harm::none;
  if (!is_compiled && destination.kind != Holds::structures) return Harm::spoils;

  // A compiler may keep the members in registers, and take the padding from anywhere.
  const bool has_own_store = word.lane_distance != word.lane_bytes || word.has_written_part;
  const bool fits = fits_structure(word, at_source, destination) ||
                    (has_own_store && fits_structure(word, word.padding_alignment, destination));
  return fits ? Harm::undecided : Harm::spoils;
}

}  // namespace

Pointers::Pointers(const Dispatch& dispatch, const Memory& memory) {
  const Region* arguments = memory.find(dispatch.kernarg);
  if (dispatch.kernel == nullptr || arguments == nullptr) return;
  const std::span<const std::byte> block =
      arguments->bytes().subspan(dispatch.kernarg - arguments->base);
  const auto add = [&](uint64_t offset, Pointee pointee) {
    uint64_t address = 0;
    if (offset + sizeof address > block.size()) return;
    std::memcpy(&address, &block[offset], sizeof address);
    pointers_.emplace_back(address, pointee);
  };
  const std::vector<Parameter>& parameters = dispatch.kernel->metadata.parameters;
  const std::vector<ParameterType> types = parameter_types(*dispatch.kernel);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].kind == ParameterKind::buffer)
      add(parameters[i].offset, pointee_of(types[i]));
  }
  for (const Parameter& hidden : dispatch.kernel->metadata.hidden_parameters) {
    if (hidden.value_kind == "hidden_hostcall_buffer" ||
        hidden.value_kind == "hidden_printf_buffer")
      add(hidden.offset, {Holds::messages});
  }
}

Pointee Pointers::pointee_at(const Region& region, uint64_t address) const {
  Pointee nearest;
  uint64_t highest = region.base;
  for (const auto& [pointer, pointee] : pointers_) {
    if (pointer < highest || pointer > address) continue;
    highest = pointer;
    nearest = pointee;
  }
  return nearest;
}

Harm harm_of(const StoredWord& word, Pointee destination, bool is_compiled) {
  const Origin& origin = word.shadow.origin;
  const bool is_whole = word.shadow.unwritten == low_bytes(word.bytes);
  if (destination.kind == Holds::triples && is_only_fourth(word, destination.number_bytes))
    return Harm::none;
  if (origin.handling == Handling::computed)
    return is_compiled && ends_three_halves(word, destination) ? Harm::undecided : Harm::spoils;
  if (is_whole && destination.kind == Holds::messages) return Harm::spoils;
  if ((origin.handling == Handling::repacked || origin.loaded_bytes < word.bytes) && !is_whole) {
    if (const std::optional<Harm> harm = harm_of_repacking(word, destination)) return *harm;
  }
  if (origin.kind == Origin::Kind::global) return is_whole ? Harm::undecided : Harm::none;
  if (!is_whole) return is_padded(word, destination) ? Harm::none : Harm::spoils;
  return harm_of_whole_word(word, destination, is_compiled);
}

}  // namespace gfxsim::sim::uninit
