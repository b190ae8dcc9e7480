#pragma once

#include <string>
#include <vector>

#include "sim/loader/elf_file.h"
#include "sim/loader/metadata.h"

/// The NT_AMD_HSA_METADATA notes of code object version 2.
namespace gfxsim::sim {

/// Keyed by the kernel's name. Kinds of arguments are spelled as later versions spell them.
MetadataBySymbol read_yaml_metadata(const ElfFile& elf);

std::vector<std::string> read_yaml_printf_formats(const ElfFile& elf);

}  // namespace gfxsim::sim
