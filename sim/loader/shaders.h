#pragma once

#include "sim/loader/code_object.h"
#include "sim/loader/elf_file.h"

namespace gfxsim::sim {

/// Makes a kernel of each shader that PAL's metadata or an `.AMDGPU.config` section describes, with
/// the registers that it is given there. `code` has its symbols already. `wave64` is for a shader
/// whose wave size is not stated.
void add_shaders(const ElfFile& elf, bool wave64, CodeObject& code);

}  // namespace gfxsim::sim
