#include "decoder/decoder.h"

#include <algorithm>
#include <bit>

#include "isa/names.h"

namespace gfxsim::decoder {
namespace {

/// Whether the words fit the descriptor as far as they go.
bool matches(const Descriptor& descriptor, std::span<const uint32_t> words) {
  const Pattern pattern(descriptor);
  for (unsigned i = 0; i < std::min(pattern.mask.size(), words.size()); ++i) {
    if ((words[i] & pattern.mask[i]) != pattern.match[i]) return false;
  }
  return true;
}

/// What a descriptor's selectors add to it, as DescriptorTable::Extra.
unsigned extra_of(const DescriptorTable& table, const Descriptor& descriptor, const Words& words) {
  unsigned extra = 0;
  for_each_part(descriptor, [&](const Descriptor& part) {
    for (const isa::Piece& selector : part.layout->selectors) {
      extra |= table.extra(selector.read(words.data()));
    }
  });
  // SDWA's sources are VGPR numbers until a bit makes them selectors.
  const isa::FieldMap& fields = descriptor.layout->fields;
  const uint32_t scalars = fields[Field::src_scalar].raw(words.data());
  if ((scalars & 1) != 0) extra |= table.extra(fields[Field::src0].raw(words.data()));
  if ((scalars & 2) != 0) extra |= table.extra(fields[Field::src1].raw(words.data()));
  return extra;
}

}  // namespace

std::vector<const Descriptor*> Decoder::descriptors_named(std::string_view name) const {
  std::vector<const Descriptor*> found;
  const auto collect = [&](std::span<const Descriptor> descriptors, auto is_it) {
    for (const Descriptor& descriptor : descriptors) {
      if (!descriptor.is_pair() && is_it(descriptor)) found.push_back(&descriptor);
    }
  };
  collect(descriptors(), [&](const Descriptor& descriptor) {
    const std::string_view rest = isa::without_prefix(name, descriptor.mnemonic());
    return rest != name &&
           (rest.empty() || isa::same_name(rest, name_of(descriptor.layout->suffix)));
  });
  collect(halves(), [&](const Descriptor& half) {
    const std::string_view rest = isa::without_prefix(name, isa::DualMnemonic::kPrefix);
    return rest != name && isa::same_name(rest, isa::DualMnemonic(half.mnemonic()).rest);
  });
  if (!found.empty()) return found;
  collect(descriptors(), [&](const Descriptor& descriptor) {
    return isa::same_name(name, descriptor.operation->name);
  });
  return found;
}

DecodeStatus Decoder::search(std::span<const uint32_t> words, Instruction& instruction) const {
  if (words.empty()) return DecodeStatus::truncated;
  Words padded{};
  std::copy_n(words.begin(), std::min(words.size(), padded.size()), padded.begin());

  DecodeStatus failure = DecodeStatus::invalid;
  for (unsigned number = table_->head(words[0]); number != 0;
       number = table_->candidate(number).next) {
    const Descriptor& descriptor = table_->descriptor(number);
    if (!matches(descriptor, words)) continue;
    const DescriptorTable::Candidate& candidate = table_->candidate(number);
    const unsigned extra = candidate.extra | extra_of(*table_, descriptor, padded);
    if ((extra & DescriptorTable::reserved) != 0) continue;
    const unsigned size = candidate.words + std::popcount(extra);
    if (size > words.size()) {
      failure = DecodeStatus::truncated;
      continue;
    }
    instruction.descriptor_ = &descriptor;
    instruction.words_ = padded;
    instruction.size_ = size;
    instruction.vgpr_msb_ = 0;
    return DecodeStatus::ok;
  }
  return failure;
}

}  // namespace gfxsim::decoder
