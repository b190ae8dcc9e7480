#pragma once

#include <cstdint>
#include <span>

#include "decoder/decoder.h"
#include "sim/loader/code_object.h"

namespace gfxsim::sim {

/// What the words at an address of a code object are.
class CodeWords {
 public:
  enum class Kind : uint8_t {
    instruction,
    illegal,
    none,  // the address is outside the code, or in the padding that ends it
  };

  CodeWords(const CodeObject& code, const decoder::Decoder& decoder, uint64_t address);

  Kind kind() const { return kind_; }
  const decoder::Instruction& instruction() const { return instruction_; }

  /// As many as the longest instruction has, or as the code has left.
  std::span<const uint32_t> words() const { return {words_.data(), count_}; }

 private:
  decoder::Words words_;  // a copy, since a file need not align its sections
  size_t count_ = 0;
  decoder::Instruction instruction_;
  Kind kind_ = Kind::none;
};

bool starts_function(const CodeObject& code, uint64_t address);
bool starts_kernel(const CodeObject& code, uint64_t address);

/// Whether the instruction at `address` holds the value of a symbol that another file defines.
bool names_undefined_symbol(const CodeObject& code, const decoder::Instruction& instruction,
                            uint64_t address);

}  // namespace gfxsim::sim
