#pragma once

#include "isa/target.h"
#include "sim/loader/bytes.h"

/// The wave size of code that does not state it.
namespace gfxsim::sim {

/// Wave32 wherever the target has it, unless `wave64`. Throws InputError if it lacks that.
unsigned choose_wave_size(const isa::Target& target, bool wave64);

/// The same, but wave64 too if the instructions mostly treat EXEC as 64 bits wide.
unsigned infer_wave_size(const isa::Target& target, bool wave64, Bytes instructions);

}  // namespace gfxsim::sim
