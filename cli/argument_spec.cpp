#include "cli/argument_spec.h"

#include <algorithm>
#include <cctype>
#include <string>
#include <utility>

#include "cli/text.h"
#include "isa/error.h"

namespace gfxsim::cli {
namespace {

namespace fs = std::filesystem;
using Halves = std::pair<std::string_view, std::string_view>;

Halves cut_at(std::string_view text, size_t separator) {
  if (separator == std::string_view::npos) return {text, {}};
  return {text.substr(0, separator), text.substr(separator + 1)};
}

std::string type_names() {
  std::string names;
  for (const ScalarType& type : scalar_types()) names += fmt::format(" {}", type.name);
  return names;
}

sim::ValueArgument parse_bytes(std::string_view digits) {
  const auto is_digit = [](unsigned char c) { return std::isxdigit(c) != 0; };
  if (digits.empty() || digits.size() % 2 != 0 || !std::ranges::all_of(digits, is_digit)) {
    throw InputError("expected two hexadecimal digits for each byte, as in bytes:0a0b0c0d");
  }
  sim::ValueArgument value;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const uint64_t byte = parse_unsigned(fmt::format("0x{}", digits.substr(i, 2)));
    value.bytes.push_back(static_cast<std::byte>(byte));
  }
  return value;
}

fs::path parse_path(std::string_view text) {
  if (text.empty()) throw InputError("a path is missing");
  return text;
}

ArgumentSpec buffer_argument(BufferSpec buffer, const ScalarType* type = nullptr) {
  return {.argument = sim::PointerArgument{}, .type = type, .buffer = std::move(buffer)};
}

ArgumentSpec parse_out(std::string_view text) {
  if (std::ranges::count(text, ':') < 2) throw InputError("expected out:PATH:TYPE:COUNT");
  const auto [front, count_text] = cut_at(text, text.rfind(':'));
  const auto [path, type_name] = cut_at(front, front.rfind(':'));
  const ScalarType* type = scalar_type_named(type_name);
  if (type == nullptr)
    throw InputError("no type is named '{}'; there are{}", type_name, type_names());
  const uint64_t count = parse_unsigned(count_text);
  if (count > UINT64_MAX / type->bytes) throw InputError("{} elements are too many", count);
  return buffer_argument({.output = parse_path(path), .count = count}, type);
}

/// Either path may hold colons, so the input's existence decides where it ends.
ArgumentSpec parse_inout(std::string_view text) {
  std::vector<Halves> readings;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ':') readings.push_back(cut_at(text, i));
  }
  if (readings.empty()) throw InputError("expected inout:PATH:OUTPATH");
  if (readings.size() > 1) {
    std::erase_if(readings, [](const Halves& paths) {
      std::error_code ignored;
      return !fs::exists(paths.first, ignored) || fs::is_directory(paths.first, ignored);
    });
  }
  if (readings.empty()) throw InputError("no file's name ends at any of these colons");
  if (readings.size() > 1) {
    throw InputError("the input could be '{}' or '{}'", readings[0].first, readings[1].first);
  }
  return buffer_argument(
      {.input = parse_path(readings[0].first), .output = parse_path(readings[0].second)});
}

ArgumentSpec as_raw(ArgumentSpec spec) {
  spec.buffer->raw = true;
  return spec;
}

ArgumentSpec parse_alias(std::string_view text) {
  const size_t plus = text.find('+');
  const auto [argument, offset] = cut_at(text, plus);
  return {
      .argument = sim::PointerArgument{},
      .alias = AliasSpec{.argument = parse_unsigned(argument),
                         .offset = plus == std::string_view::npos ? 0 : parse_unsigned(offset)}};
}

}  // namespace

ArgumentSpec parse_argument_spec(std::string_view text) {
  if (text == "null") return {.argument = sim::PointerArgument{}};
  const auto [kind, rest] = cut_at(text, text.find(':'));
  if (kind == "in") return buffer_argument({.input = parse_path(rest)});
  if (kind == "out") return parse_out(rest);
  if (kind == "inout") return parse_inout(rest);
  if (kind == "in-raw") return as_raw(buffer_argument({.input = parse_path(rest)}));
  if (kind == "out-raw") return as_raw(parse_out(rest));
  if (kind == "inout-raw") return as_raw(parse_inout(rest));
  if (kind == "alias") return parse_alias(rest);
  if (kind == "local") return {.argument = sim::LocalArgument{parse_unsigned(rest)}};
  if (kind == "bytes") return {.argument = parse_bytes(rest)};
  if (const ScalarType* type = scalar_type_named(kind)) {
    return {.argument = sim::ValueArgument{parse_values(*type, rest)}, .type = type};
  }
  throw InputError(
      "expected TYPE:VALUE, bytes:HEX, in:PATH, out:PATH:TYPE:COUNT, inout:PATH:OUTPATH, "
      "alias:N[+BYTES], local:BYTES or null\nthe types are{}",
      type_names());
}

}  // namespace gfxsim::cli
