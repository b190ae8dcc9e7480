#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <tuple>

#include <nlohmann/json.hpp>

#include "isa/error.h"

namespace gfxsim::sim {

using Json = nlohmann::ordered_json;

template <class T, class = void>
struct ExactConversion : nlohmann::adl_serializer<T> {};

/// The library casts whatever number it finds, which may wrap or be undefined.
template <std::integral T>
struct ExactConversion<T> : nlohmann::adl_serializer<T> {
  static void from_json(const auto& json, T& value) {
    constexpr T kLeast = std::numeric_limits<T>::min();
    constexpr T kMost = std::numeric_limits<T>::max();
    const auto number = json.template get<long double>();
    if (number < kLeast || number > kMost || number != std::trunc(number))
      throw InputError("{} is not a whole number from {} to {}", json.dump(), kLeast, kMost);
    value = static_cast<T>(number);
  }
};

/// Input is parsed into this type, because adding a member to an ordered Json takes linear time.
using ParsedJson = nlohmann::basic_json<std::map, std::vector, std::string, bool, int64_t, uint64_t,
                                        double, std::allocator, ExactConversion>;

/// Throws InputError on deep nesting, and the library's exceptions on bad syntax.
inline ParsedJson parse_json(std::string_view text) {
  static constexpr int kMaxJsonNesting = 32;
  // This pass keeps nothing: one that has a callback and keeps a list takes quadratic time.
  std::ignore = ParsedJson::parse(text, [](int depth, auto, const auto&) {
    if (depth > kMaxJsonNesting) throw InputError("JSON may nest at most {} deep", kMaxJsonNesting);
    return false;
  });
  return ParsedJson::parse(text);
}

/// Returns the text of a whole file. It is ASCII, and valid whatever bytes the strings hold.
inline std::string document(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

inline std::string one_line_of(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace gfxsim::sim
