#pragma once

#include <span>

#include "decoder/decoder.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim {

/// Words that are no instruction.
struct IllegalEncoding {
  Finding finding;  // it has no place yet
  size_t words;     // how many the hardware would take for one, as far as their format tells
};

/// Says what is wrong with the start of `code`, which is not empty. Where it is a known operation
/// with an operand or in a form that the target lacks, the rule is the one for that.
IllegalEncoding illegal_encoding(const decoder::Decoder& decoder, std::span<const uint32_t> code);

}  // namespace gfxsim::sim
