#pragma once

#include <optional>

#include "sim/loader/code_object.h"
#include "sim/loader/elf_file.h"

/// What an AMD GPU ELF file says that it is for.
namespace gfxsim::sim {

/// Fills in the kind, the version and the target of `code`. Throws InputError on an unknown one.
void read_abi(const ElfFile& elf, CodeObject& code);

/// Reads no more of the file than it must. None if gfxsim does not know the target.
std::optional<TargetId> target_of(Bytes file);

}  // namespace gfxsim::sim
