#include "sim/support/places.h"

#include <algorithm>

#include "isa/error.h"
#include "sim/support/text.h"

namespace gfxsim::sim {
namespace {

uint32_t parse_32_bits(std::string_view text) {
  const uint64_t number = parse_unsigned(text);
  if (number > UINT32_MAX) throw InputError("{} is too large", text);
  return number;
}

}  // namespace

std::array<uint32_t, 3> parse_workgroup(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ',');
  std::array<uint32_t, 3> id{};
  if (parts.size() > id.size()) throw InputError("there are at most three dimensions");
  std::ranges::transform(parts, id.begin(), parse_32_bits);
  return id;
}

uint32_t parse_wave(std::string_view text) { return parse_32_bits(text); }

int64_t parse_offset(std::string_view text) {
  return text.starts_with('-') ? -int64_t{parse_32_bits(text.substr(1))} : parse_32_bits(text);
}

std::pair<int64_t, int64_t> parse_range(std::string_view text) {
  const size_t dots = text.find("..");
  const int64_t first = parse_offset(text.substr(0, dots));
  const int64_t last = dots == text.npos ? first : parse_offset(text.substr(dots + 2));
  if (last < first) throw InputError("the range {} is empty", text);
  return {first, last};
}

}  // namespace gfxsim::sim
