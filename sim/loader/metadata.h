#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/loader/elf_file.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

/// Keyed by the symbol of the kernel's descriptor.
using MetadataBySymbol = std::map<std::string, KernelMetadata, std::less<>>;

ParameterKind parameter_kind_named(std::string_view value_kind);

/// Adds it to the explicit parameters or to the hidden ones.
void add_parameter(Parameter parameter, KernelMetadata& kernel);

/// Reads the MessagePack documents of the NT_AMDGPU_METADATA notes.
MetadataBySymbol read_metadata(const ElfFile& elf);

/// The formats that the metadata of any version lists for printf.
std::vector<std::string> read_printf_formats(const ElfFile& elf);

}  // namespace gfxsim::sim
