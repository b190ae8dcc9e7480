#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "decoder/instruction.h"
#include "isa/target.h"

namespace gfxsim::decoder {

enum class DecodeStatus : uint8_t { ok, invalid, truncated };

class Decoder {
 public:
  Decoder(const isa::Target& target, unsigned wave_size);

  /// Decodes the instruction that `words` begins with. Safe from several threads.
  DecodeStatus decode(std::span<const uint32_t> words, Instruction& instruction) const;
};

/// The instruction in LLVM's syntax.
std::string to_text(const Instruction& instruction);

struct ConstantBusUse {
  unsigned used;
  unsigned limit;
};
ConstantBusUse constant_bus_use(const Instruction& instruction);

}  // namespace gfxsim::decoder
