#include "sim/lowering/conversion.h"

#include <algorithm>
#include <utility>

namespace gfxsim::sim {
namespace {

constexpr Conversion::Format kFormats[] = {{"f32", 32}, {"f16", 16}, {"bf16", 16}, {"fp8", 8},
                                           {"bf8", 8},  {"fp6", 6},  {"bf6", 6},   {"fp4", 4}};

constexpr std::pair<std::string_view, unsigned> kCounts[] = {
    {"pk_", 2}, {"pk8_", 8}, {"pk16_", 16}, {"pk32_", 32}, {"2xpk16_", 32}};

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool consume(std::string_view& text, Conversion::Format& format) {
  return std::ranges::any_of(kFormats, [&](const Conversion::Format& candidate) {
    format = candidate;
    return consume(text, candidate.name);
  });
}

}  // namespace

std::optional<Conversion> Conversion::of(const isa::Operation& operation) {
  std::string_view name = operation.name;
  if (!consume(name, "v_cvt_")) return std::nullopt;

  Conversion conversion{};
  if (consume(name, "scalef32_")) conversion.scale = Scale::exponent;
  if (consume(name, "scale_")) conversion.scale = Scale::selected;
  conversion.stochastic = consume(name, "sr_");
  for (const auto& [prefix, values] : kCounts) {
    if (consume(name, prefix)) conversion.count = values;
  }
  if (!consume(name, conversion.to) || !consume(name, "_") || !consume(name, conversion.from)) {
    return std::nullopt;
  }
  const bool is_small = std::min(conversion.to.bits, conversion.from.bits) <= 8;
  return is_small || conversion.stochastic ? std::optional(conversion) : std::nullopt;
}

}  // namespace gfxsim::sim
