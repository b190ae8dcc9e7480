#pragma once

#include <cstdint>
#include <string_view>

#include <link.h>

/// Puts the session's variables back into the environment of each program that a process starts.
/// Without them, as after `env -i`, that program would run on another HIP, unchecked.
namespace gfxsim::hip {

/// Notes the variables that this process was started with. `auditor` must last.
void remember_environment(const char* auditor);

/// Finds the program's own `environ`, once that is loaded. The auditor has a C library of its own.
void find_environment(link_map* program);

/// What to bind a function of the program's C library to: a wrapper, or the function itself.
uintptr_t wrapper_for(std::string_view name, uintptr_t function);

}  // namespace gfxsim::hip
