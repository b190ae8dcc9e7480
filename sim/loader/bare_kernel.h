#pragma once

#include "sim/loader/code_object.h"
#include "sim/loader/wave_size.h"

/// Instructions that come without a kernel descriptor.
namespace gfxsim::sim {

/// The name of a bare kernel that has no label.
inline constexpr std::string_view kUnnamedKernel = "kernel";

/// Makes the start of the code a kernel that has every register, its argument pointer in s[0:1],
/// and the ids of all three dimensions.
void add_bare_kernel(CodeObject& code, unsigned wave_size);

/// A code object that is nothing but the instructions in `bytes`, at address 0.
CodeObject read_raw_code(const SharedBytes& bytes, const TargetId& target, bool wave64);

}  // namespace gfxsim::sim
