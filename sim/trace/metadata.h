#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/trace/trace.h"

/// Writes and reads the blocks of a trace that hold JSON. Each reader throws InputError on damage.
namespace gfxsim::sim::trace {

std::string to_json(const Launch& launch);
std::string to_json(const Names& added);
std::string to_json(const MemoryImage& added);
std::string to_json(const Ending& ending);

Launch read_launch(std::string_view json);
void add_names(std::string_view json, Names& names, MemoryImage& memory);
Ending read_ending(std::string_view json);

}  // namespace gfxsim::sim::trace
