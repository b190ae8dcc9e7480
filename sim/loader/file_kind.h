#pragma once

#include <cstdint>

#include "sim/loader/bytes.h"

namespace gfxsim::sim {

enum class FileKind : uint8_t { code_object, bundle, host_binary, assembly };

/// Goes by content. Throws InputError, naming what the file is, if it cannot hold AMD GPU code.
FileKind recognise(Bytes file);

}  // namespace gfxsim::sim
