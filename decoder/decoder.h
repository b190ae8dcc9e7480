#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "decoder/constant_bus.h"
#include "decoder/descriptor_table.h"
#include "decoder/instruction.h"
#include "decoder/printer.h"
#include "isa/target.h"

namespace gfxsim::decoder {

enum class DecodeStatus : uint8_t { ok, invalid, truncated };

/// Cheap to make and to copy: all decoders of a target and wave size share one table.
class Decoder {
 public:
  /// Throws InputError if the target lacks that wave size.
  Decoder(const isa::Target& target, unsigned wave_size)
      : table_(&DescriptorTable::of(target, wave_size)) {}

  /// Decodes the instruction that `words` begins with. Safe from several threads.
  DecodeStatus decode(std::span<const uint32_t> words, Instruction& instruction) const {
    if (words.size() < kMaxWords) return search(words, instruction);
    uint64_t bits = 0;
    std::memcpy(&bits, words.data(), sizeof(bits));
    const unsigned number = table_->head(words[0]);
    const DescriptorTable::Candidate& candidate = table_->candidate(number);
    unsigned extra = candidate.extra;
    for (unsigned i = 0; i < candidate.selector_masks.size(); ++i) {
      extra |= table_->extra(bits >> candidate.selector_shifts[i] & candidate.selector_masks[i]);
    }
    if ((bits & candidate.mask) != candidate.match || extra > DescriptorTable::one_word)
        [[unlikely]] {
      return search(words, instruction);
    }
    instruction.descriptor_ = &table_->descriptor(number);
    std::memcpy(instruction.words_.data(), words.data(), sizeof(Words));
    instruction.size_ = candidate.words + extra;
    instruction.vgpr_msb_ = 0;
    return DecodeStatus::ok;
  }

  /// Every form of every operation that the target has, and each pair of VOPD halves.
  std::span<const Descriptor> descriptors() const { return table_->descriptors(); }

  /// The forms of an operation, found by the target's mnemonic or else by the operation's name, in
  /// either case. A suffix such as _e64 narrows them, and v_dual_add_f32 gives VOPD halves.
  std::vector<const Descriptor*> descriptors_named(std::string_view name) const;

  /// What can be one half of a VOPD pair.
  std::span<const Descriptor> halves() const { return table_->halves(); }

 private:
  /// Tries each candidate in full.
  DecodeStatus search(std::span<const uint32_t> words, Instruction& instruction) const;

  const DescriptorTable* table_;
};

}  // namespace gfxsim::decoder
