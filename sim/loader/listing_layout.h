#pragma once

#include <cstdint>
#include <vector>

#include "isa/operation.h"
#include "sim/loader/listing_text.h"
#include "sim/loader/listing_words.h"

namespace gfxsim::sim {

/// An instruction of a listing, with its place in the code.
struct PlacedInstruction : ListedInstruction, ListedSpelling {
  uint64_t placed_at = 0;
  bool starts_piece = false;  // code may be missing before it
  bool is_branched_to = false;
  bool is_unresolved = false;  // it depends on an address that the listing does not tell
  bool is_padding = false;
  isa::ControlFlow flow = isa::ControlFlow::illegal;

  uint64_t size() const { return 4 * words.size() * copies; }
};

/// Gives each instruction its address, in rising order, and makes the branches fit.
std::vector<PlacedInstruction> lay_out_listing(Listing listing, const TargetId& target);

}  // namespace gfxsim::sim
