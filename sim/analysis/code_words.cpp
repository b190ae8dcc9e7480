#include "sim/analysis/code_words.h"

#include <algorithm>

namespace gfxsim::sim {

CodeWords::CodeWords(const CodeObject& code, const decoder::Decoder& decoder, uint64_t address) {
  const Segment* segment = code.segment_at(address);
  if (segment == nullptr || !segment->executable || address % 4 != 0) return;
  const Bytes rest = segment->contents.subspan(
      std::min<uint64_t>(address - segment->address, segment->contents.size()));
  count_ = std::min(words_.size(), rest.size() / 4);
  if (count_ == 0) return;
  std::copy_n(rest.begin(), 4 * count_, std::as_writable_bytes(std::span(words_)).begin());

  if (decoder.decode(words(), instruction_) != decoder::DecodeStatus::ok ||
      instruction_.operation().flow == isa::ControlFlow::illegal) {
    kind_ = Kind::illegal;
  } else if (instruction_.operation().flow != isa::ControlFlow::padding) {
    kind_ = Kind::instruction;
  }
}

bool starts_function(const CodeObject& code, uint64_t address) {
  const auto symbols = std::ranges::equal_range(code.symbols, address, {}, &CodeSymbol::address);
  return std::ranges::any_of(symbols, &CodeSymbol::function);
}

bool starts_kernel(const CodeObject& code, uint64_t address) {
  return std::ranges::binary_search(code.kernels, address, {}, &Kernel::entry);
}

bool names_undefined_symbol(const CodeObject& code, const decoder::Instruction& instruction,
                            uint64_t address) {
  if (code.undefined_symbols.empty()) return false;
  const auto from = [&](uint64_t start) {
    return std::ranges::lower_bound(code.relocations, start, {}, &Relocation::address);
  };
  return std::ranges::any_of(from(address), from(address + instruction.words().size_bytes()),
                             &Relocation::absolute);
}

}  // namespace gfxsim::sim
