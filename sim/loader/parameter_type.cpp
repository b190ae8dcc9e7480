#include "sim/loader/parameter_type.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

namespace gfxsim::sim {
namespace {

struct NumberSpellings {
  std::string_view element;
  std::array<std::string_view, 7> names;  // in OpenCL C, and as the demangler prints C++
};

constexpr NumberSpellings kNumberSpellings[] = {
    {"bool", {"bool"}},
    {"int8", {"char", "signed char", "int8_t"}},
    {"uint8", {"uchar", "unsigned char", "uint8_t"}},
    {"int16", {"short", "int16_t"}},
    {"uint16", {"ushort", "unsigned short", "uint16_t"}},
    {"int32", {"int", "int32_t", "atomic_int"}},
    {"uint32", {"uint", "unsigned int", "uint32_t", "atomic_uint"}},
    {"int64", {"long", "long long", "int64_t", "ptrdiff_t", "intptr_t", "atomic_long"}},
    {"uint64",
     {"ulong", "unsigned long", "unsigned long long", "uint64_t", "size_t", "uintptr_t",
      "atomic_ulong"}},
    {"float16", {"half", "_Float16", "__half", "c10::Half"}},
    {"bfloat16", {"__bf16", "std::bfloat16_t", "hip_bfloat16", "__hip_bfloat16", "c10::BFloat16"}},
    {"float32", {"float", "atomic_float"}},
    {"float64", {"double", "atomic_double"}},
};

/// How a vector is spelled around its element's name and its length.
struct VectorSpelling {
  std::string_view before, between, after;
};

constexpr VectorSpelling kVectorSpellings[] = {
    {"HIP_vector_type<", ", ", "u>"},
    {"", " __vector(", ")"},
    {"", " __attribute__((ext_vector_type(", ")))"},
    {"", "", ""},  // float4, __half2
};

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

/// 0 unless the text starts with a number.
unsigned leading_number(std::string_view text) {
  unsigned number = 0;
  std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), number);
  return number;
}

std::string_view without_qualifiers(std::string_view type) {
  constexpr std::array kQualifiers{" const", " volatile", " restrict", " AS1", " AS4"};
  while (std::ranges::any_of(kQualifiers, [&](auto word) { return take_suffix(type, word); })) {
  }
  return type;
}

std::string_view element_spelled(std::string_view name) {
  for (const auto& [element, names] : kNumberSpellings) {
    if (!name.empty() && std::ranges::count(names, name) != 0) return element;
  }
  return {};
}

/// A number, a complex number or a vector. Anything else has no element.
ParameterType read_numbers(std::string_view type) {
  constexpr unsigned kLongestVector = 64;
  if (const std::string_view element = element_spelled(type); !element.empty())
    return {.element = element};
  if (std::string_view part = type; take_prefix(part, "std::complex<") && take_suffix(part, ">"))
    return {.element = element_spelled(part), .count = 2};
  for (const auto& [before, between, after] : kVectorSpellings) {
    std::string_view name = type;
    if (!take_prefix(name, before) || !take_suffix(name, after)) continue;
    // The name of __hip_bfloat162 ends in digits of its own.
    for (const size_t digits : {1, 2}) {
      if (name.size() <= digits) continue;
      std::string_view front = name.substr(0, name.size() - digits);
      const unsigned count = leading_number(name.substr(front.size()));
      if (count == 0 || count > kLongestVector || !take_suffix(front, between)) continue;
      if (const std::string_view element = element_spelled(front); !element.empty())
        return {.element = element, .count = count};
    }
  }
  return {};
}

ParameterType read_parameter_type(const Parameter& parameter, std::string_view name) {
  std::string_view type = without_qualifiers(name);
  const bool is_pointer = take_suffix(type, "*") || take_suffix(type, "&");
  type = without_qualifiers(type);
  ParameterType result;
  if (is_pointer && parameter.kind == ParameterKind::buffer) {
    result = type.ends_with('*') ? ParameterType{.element = "uint64"} : read_numbers(type);
    result.is_raw_memory = result.element == "uint8" ||
                           (result.element == "int8" && type != "signed char" && type != "int8_t");
  } else if (!is_pointer && parameter.kind == ParameterKind::value) {
    result = read_numbers(type);
  }
  result.name = name;
  return result;
}

void replace_every(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
}

/// The demangler of GCC 12 does not know the codes of _Float16 and __bf16, so two built-in types
/// that no GPU has stand in for them.
std::string demangle_with_short_floats(std::string symbol) {
  replace_every(symbol, "DF16_", "Df");
  replace_every(symbol, "DF16b", "Dd");
  std::string text = demangle(symbol);
  replace_every(text, "decimal32", "_Float16");
  replace_every(text, "decimal64", "__bf16");
  return text;
}

/// What is in the last parentheses of a demangled name.
std::vector<std::string_view> parameter_list(std::string_view function) {
  std::vector<std::string_view> types;
  if (!function.ends_with(')')) return types;
  int depth = 0;
  for (size_t i = function.size(), end = i - 1; i-- > 0;) {
    const char c = function[i];
    if (c == ')' || c == '>') ++depth;
    if (c == '(' || c == '<') --depth;
    if (depth == 0 || (depth == 1 && c == ',')) {
      std::string_view type = function.substr(i + 1, end - i - 1);
      take_prefix(type, " ");
      types.push_back(type);
      end = i;
    }
    if (depth == 0) break;
  }
  std::ranges::reverse(types);
  return types;
}

enum class NumberKind : uint8_t { boolean, signed_integer, unsigned_integer, ieee, brain_float };

struct NumberFormat {
  NumberKind kind;
  unsigned bits;
};

std::optional<NumberFormat> number_format(std::string_view type) {
  using enum NumberKind;
  if (type == "bool") return {{boolean, 8}};
  if (take_prefix(type, "complex")) return {{ieee, leading_number(type) / 2}};
  constexpr std::pair<std::string_view, NumberKind> kKinds[] = {
      {"int", signed_integer}, {"uint", unsigned_integer},   {"float", ieee},
      {"bfloat", brain_float}, {"datetime", signed_integer}, {"timedelta", signed_integer}};
  for (const auto& [prefix, kind] : kKinds) {
    if (take_prefix(type, prefix)) return {{kind, leading_number(type)}};
  }
  return std::nullopt;
}

}  // namespace

std::vector<ParameterType> parameter_types(const Kernel& kernel) {
  const std::vector<Parameter>& parameters = kernel.metadata.parameters;
  const std::string function = demangle_with_short_floats(kernel.name);
  std::vector<std::string_view> listed = parameter_list(function);
  if (listed.size() != parameters.size()) listed.assign(parameters.size(), {});

  std::vector<ParameterType> types;
  types.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::string& stated = parameters[i].type_name;
    types.push_back(read_parameter_type(parameters[i], stated.empty() ? listed[i] : stated));
  }
  return types;
}

bool numbers_match(std::string_view declared, std::string_view given) {
  using enum NumberKind;
  const auto wanted = number_format(declared);
  const auto held = number_format(given);
  if (!wanted || !held || given == "uint8") return true;
  if (wanted->bits != held->bits) return false;
  const auto is_float = [](NumberKind kind) { return kind == ieee || kind == brain_float; };
  return held->kind == wanted->kind || held->kind == unsigned_integer ||
         (!is_float(held->kind) && !is_float(wanted->kind));
}

unsigned bits_of_number(std::string_view type) {
  const auto format = number_format(type);
  return format ? format->bits : 0;
}

}  // namespace gfxsim::sim
