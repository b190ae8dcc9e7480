#pragma once

#include <cstdint>
#include <vector>

#include "sim/loader/code_object.h"
#include "sim/loader/elf_file.h"

namespace gfxsim::sim {

/// What to add to the values of each section's symbols: all zero in a linked file.
using SectionBases = std::vector<uint64_t>;

/// Fills in the image, segments, relocations and undefined symbols of `code`, whose file is `elf`.
/// An unlinked file gets a segment for each section, and a GOT.
SectionBases link(const ElfFile& elf, CodeObject& code);

}  // namespace gfxsim::sim
