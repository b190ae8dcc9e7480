#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace gfxsim::cli {

/// A TYPE of `--arg`.
struct ScalarType {
  enum class Kind : uint8_t { signed_integer, unsigned_integer, floating };

  std::string_view name;
  Kind kind;
  unsigned bytes;
  unsigned fraction_bits;
  std::string_view numpy_name;   // of the type that carries it in a .npy file
  std::string_view number_name;  // as sim/loader/parameter_type.h spells it
};

std::span<const ScalarType> scalar_types();

/// Returns null if no type has that name.
const ScalarType* scalar_type_named(std::string_view name);

/// Finds the type that carries a parameter's elements, such as "float32", or returns null.
const ScalarType* scalar_type_for(std::string_view element);

/// Converts comma-separated numbers to bytes, each rounded once to nearest even. Throws InputError
/// on text that is no number, and on a number beyond the type's range.
std::vector<std::byte> parse_values(const ScalarType& type, std::string_view text);

}  // namespace gfxsim::cli
