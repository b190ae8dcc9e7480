#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gfxsim::cli {

/// Parses as much of Python's literals as the header of a .npy file uses. Its views point into the
/// source text.
struct PythonLiteral {
  enum class Kind : uint8_t { word, string, sequence };

  Kind kind = Kind::word;
  std::string_view source;           // with its quotes or brackets
  std::vector<PythonLiteral> items;  // a dictionary's keys and values alternate

  /// Throws InputError on bad syntax.
  static PythonLiteral parse(std::string_view text);

  /// Returns a word, or what is between a string's quotes.
  std::string_view text() const;

  /// Returns the value under a dictionary's key. Throws InputError if there is none.
  const PythonLiteral& at(std::string_view key) const;
};

}  // namespace gfxsim::cli
