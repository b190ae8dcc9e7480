#pragma once

#include <map>
#include <string>

#include "sim/loader/bytes.h"
#include "sim/loader/kernel.h"

namespace gfxsim::sim {

/// Keyed by the symbol of the kernel's descriptor.
using MetadataBySymbol = std::map<std::string, KernelMetadata, std::less<>>;

/// Reads the MessagePack document of an NT_AMDGPU_METADATA note.
MetadataBySymbol read_metadata(Bytes note);

}  // namespace gfxsim::sim
