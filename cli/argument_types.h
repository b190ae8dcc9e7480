#pragma once

#include <span>
#include <string_view>

#include "cli/argument_spec.h"
#include "sim/loader/parameter_type.h"

/// Compares the types in `--arg` with those that the kernel declares.
namespace gfxsim::cli {

/// Throws InputError if a value or an `out` buffer names a type that the kernel would misread.
void require_matching_types(std::span<const ArgumentSpec> specs,
                            std::span<const sim::ParameterType> declared);

/// Does the same for an array of `held` numbers that is read for an argument.
void require_matching_array(size_t argument, const sim::ParameterType& declared,
                            std::string_view held);

}  // namespace gfxsim::cli
