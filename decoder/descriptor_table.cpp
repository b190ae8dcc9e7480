#include "decoder/descriptor_table.h"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "isa/error.h"

namespace gfxsim::decoder {
namespace {

using isa::LayoutFlag;

/// Calls `visit` with every value that has the bits of `match` under `mask`, within `all`.
template <class Visit>
void for_each_match(uint32_t all, uint32_t mask, uint32_t match, Visit visit) {
  const uint32_t free = all & ~mask;
  uint32_t choice = 0;
  do {
    visit((match & all) | choice);
    choice = (choice - free) & free;
  } while (choice != 0);
}

uint64_t first_64_bits(const std::array<uint32_t, 3>& words) {
  return uint64_t{words[1]} << 32 | words[0];
}

DescriptorTable::Candidate candidate_for(const Descriptor& descriptor, const Pattern& pattern) {
  DescriptorTable::Candidate candidate{.words = descriptor.layout->words};
  unsigned count = 0;
  bool fits = pattern.mask[2] == 0;
  for_each_part(descriptor, [&](const Descriptor& part) {
    candidate.extra |= (1 << part.layout->literal_words) - 1;
    for (const isa::Piece& selector : part.layout->selectors) {
      if (selector.width == 0) break;
      fits = fits && count < candidate.selector_masks.size() && selector.low < 64;
      if (!fits) break;
      candidate.selector_masks[count] = selector.ones();
      candidate.selector_shifts[count++] = selector.low;
    }
  });
  if (fits && descriptor.modifier != FormatModifier::sdwa) {
    candidate.mask = first_64_bits(pattern.mask);
    candidate.match = first_64_bits(pattern.match);
  }
  return candidate;
}

DescriptorTable::Extra extra_for(isa::Selection selection) {
  if (selection.kind == OperandKind::none) return DescriptorTable::reserved;
  if (selection.kind != OperandKind::literal) return DescriptorTable::nothing;
  return selection.index == isa::kLiteral64Selector ? DescriptorTable::two_words
                                                    : DescriptorTable::one_word;
}

}  // namespace

Pattern::Pattern(const Descriptor& descriptor)
    : mask(descriptor.layout->mask), match(descriptor.layout->match) {
  for_each_part(descriptor, [&](const Descriptor& part) {
    const isa::Bits& opcode = part.layout->fields[Field::opcode];
    opcode.write(mask.data(), -1);
    opcode.write(match.data(), part.opcode);
    const isa::Piece& main = opcode.pieces[0];
    if (main.low < 32) opcode_bits |= main.ones() << main.low;
  });
}

const DescriptorTable& DescriptorTable::of(const isa::Target& target, unsigned wave_size) {
  if (!target.has_wave_size(wave_size)) {
    throw InputError("{} has no wave{} mode", target.name, wave_size);
  }
  static std::mutex mutex;
  // Never destroyed: other threads may still hold instructions while the program exits.
  static auto& tables = *new std::map<std::pair<uint8_t, unsigned>, DescriptorTable>;
  const std::scoped_lock lock(mutex);
  return tables.try_emplace({target.elf_machine, wave_size}, target, wave_size).first->second;
}

DescriptorTable::DescriptorTable(const isa::Target& target, unsigned wave_size)
    : machine_{target, wave_size, isa::selectors_of(target)} {
  std::ranges::transform(machine_.selectors, extras_.begin(), extra_for);

  const isa::tables::Part& part = isa::tables::part_of(target.instruction_set);
  constexpr unsigned kRoomForPairs = 1024;
  descriptors_.reserve(part.count + kRoomForPairs);
  descriptors_.emplace_back();
  for (const isa::tables::Real& real : isa::tables::kReals.subspan(part.first, part.count)) {
    const isa::Layout& layout = isa::tables::kLayouts[real.layout];
    const bool is_half = layout.is(LayoutFlag::half_x) || layout.is(LayoutFlag::half_y);
    (is_half ? halves_ : descriptors_)
        .push_back({.operation = &isa::tables::kOperations[real.operation],
                    .layout = &layout,
                    .machine = &machine_,
                    .opcode = real.opcode,
                    .spelling = real.mnemonic,
                    .format = layout.format,
                    .modifier = layout.modifier});
  }
  if (wave_size == 32) add_pairs();  // There is no dual issue in wave64.

  const std::vector<Pattern> patterns(descriptors().begin(), descriptors().end());
  lay_out_slots(patterns);
  candidates_.reserve(descriptors_.size());
  candidates_.emplace_back();
  for (const Pattern& pattern : patterns) {
    const unsigned number = candidates_.size();
    candidates_.push_back(candidate_for(descriptors_[number], pattern));
    insert(number, pattern);
  }
}

void DescriptorTable::add_pairs() {
  const isa::Operation* dual = &isa::dual_operation();
  for (const Descriptor& x : halves_) {
    if (!x.layout->is(LayoutFlag::half_x)) continue;
    for (const Descriptor& y : halves_) {
      if (!y.layout->is(LayoutFlag::half_y) || y.format != x.format) continue;
      Descriptor& pair = descriptors_.emplace_back(x);
      pair.operation = dual;
      pair.halves[0] = &x;
      pair.halves[1] = &y;
    }
  }
}

void DescriptorTable::lay_out_slots(std::span<const Pattern> patterns) {
  constexpr uint32_t kBelowPrefix = (1U << kPrefixShift) - 1;
  constexpr uint32_t kSegments = 0x3c000;  // FLAT's. Other fixed bits are left to the chains.
  std::array<uint32_t, std::tuple_size_v<decltype(prefixes_)>> deciding{};
  for (const Pattern& pattern : patterns) {
    const uint32_t mask = pattern.mask[0];
    const uint32_t bits = mask & kBelowPrefix & (pattern.opcode_bits | kSegments);
    for_each_match(prefixes_.size() - 1, mask >> kPrefixShift, pattern.match[0] >> kPrefixShift,
                   [&](uint32_t prefix) { deciding[prefix] |= bits; });
  }
  uint32_t slot_count = 0;
  for (unsigned i = 0; i < prefixes_.size(); ++i) {
    const int shift = deciding[i] == 0 ? 0 : std::countr_zero(deciding[i]);
    const uint32_t count = 1U << std::bit_width(deciding[i] >> shift);
    prefixes_[i] = {slot_count, static_cast<uint16_t>(count - 1), static_cast<uint8_t>(shift)};
    slot_count += count;
  }
  slots_.resize(slot_count);
}

void DescriptorTable::insert(unsigned number, const Pattern& pattern) {
  const uint32_t mask = pattern.mask[0];
  const uint32_t match = pattern.match[0];
  const auto append_to = [&](uint16_t* link) {
    while (*link != 0 && *link != number) link = &candidates_[*link].next;
    *link = number;
  };
  for_each_match(
      prefixes_.size() - 1, mask >> kPrefixShift, match >> kPrefixShift, [&](uint32_t i) {
        const Prefix& prefix = prefixes_[i];
        for_each_match(prefix.mask, mask >> prefix.shift, match >> prefix.shift,
                       [&](uint32_t slot) { append_to(&slots_[prefix.first_slot + slot]); });
      });
}

}  // namespace gfxsim::decoder
