#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/loader/target_id.h"

/// The text of a disassembler's listing: that of llvm-objdump, of `gfxsim disasm` or of Mesa.
namespace gfxsim::sim {

struct ListedLabel {
  std::string name;
  bool is_symbol;  // written as <name>, so it may start a function
};

/// What lies between an instruction and the one before it, from the weakest to the strongest.
enum class ListingBreak : uint8_t {
  none,
  blank_line,
  omission,     // "..." or any text that is not code, where instructions may have been left out
  new_program,  // another file, section or shader, with its own addresses and labels
};

struct ListedInstruction {
  unsigned line = 0;
  ListingBreak after = ListingBreak::none;
  std::vector<ListedLabel> labels;
  std::string text;  // as `plain_instruction_text` leaves it
  std::optional<uint64_t> address;
  std::vector<uint32_t> words;  // empty if the line has none
  uint32_t copies = 1;          // Mesa lists a run of equal instructions once
  bool is_relocated = false;    // a linker has yet to fill in part of its words
};

struct Listing {
  std::optional<TargetId> target;
  std::vector<ListedInstruction> instructions;  // at least one
};

/// None if the text is not a listing. Throws InputError if it is one that cannot be read.
std::optional<Listing> parse_listing(std::string_view text);

/// Without comments, and with single spaces between its words.
std::string plain_instruction_text(std::string_view text);

}  // namespace gfxsim::sim
