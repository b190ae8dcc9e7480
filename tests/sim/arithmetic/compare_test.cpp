// Every comparison in the tables must agree with the host's.

#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "isa/operation.h"
#include "tests/sim/arithmetic/samples.h"

namespace gfxsim::test {
namespace {

constexpr uint64_t kImmediate = 0x8001;

/// The parts of a name such as v_cmpx_lt_f32.
struct Comparison {
  std::string unit, family, condition, type_name;

  explicit Comparison(std::string_view name) {
    std::istringstream parts{std::string(name)};
    for (std::string* part : {&unit, &family, &condition, &type_name})
      std::getline(parts, *part, '_');
  }

  NumberType type() const {
    const int bits = std::stoi(type_name.substr(1));
    if (type_name[0] == 'f') return bits == 16 ? kF16 : bits == 32 ? kF32 : kF64;
    return {type_name[0] == 'i' ? NumberType::signed_integer : NumberType::unsigned_integer, bits};
  }

  Gpu gpu() const {
    if (unit == "s" && type_name[0] == 'f') return {"gfx1201"};
    return {family.starts_with("cmps") ? "gfx600" : "gfx900"};
  }

  /// It leaves 1 or 0 in v0.
  std::string program() const {
    const auto operand = [&](unsigned first, bool wide) {
      return wide ? fmt::format("{}[{}:{}]", unit, first, first + 1) : unit + std::to_string(first);
    };
    const bool wide = type().bits == 64;
    const std::string sources =
        operand(0, wide) + ", " +
        (family == "cmpk" ? std::to_string(kImmediate) : operand(2, wide && condition != "class"));
    const std::string mnemonic =
        fmt::format("{}_{}_{}_{} ", unit, family,
                    condition == "t" && type_name[0] == 'f' ? "tru" : condition, type_name);
    if (unit == "s") return for_each_lane(mnemonic + sources + "\ns_cselect_b32 s0, 1, 0");
    return fmt::format(
        "{} vcc, {}\ns_and_b64 vcc, {}, -1\ns_mov_b64 exec, -1\nv_cndmask_b32 v0, 0, 1, vcc",
        mnemonic, sources, family.ends_with('x') ? "exec" : "vcc");
  }
};

bool holds(const std::string& condition, Number a, Number b) {
  const std::map<std::string_view, bool> conditions{{"f", false},
                                                    {"t", true},
                                                    {"lt", a < b},
                                                    {"le", a <= b},
                                                    {"gt", a > b},
                                                    {"ge", a >= b},
                                                    {"eq", a == b},
                                                    {"ne", a != b},
                                                    {"lg", std::islessgreater(a, b)},
                                                    {"u", std::isunordered(a, b)},
                                                    {"o", !std::isunordered(a, b)}};
  return conditions.contains(condition) ? conditions.at(condition)
                                        : !conditions.at(condition.substr(1));
}

unsigned class_of(const NumberType& type, uint64_t pattern) {
  const Number a = type.value_of(pattern);
  if (std::isnan(a)) return pattern >> (type.fraction_bits - 1) & 1;
  const bool negative = std::signbit(a);
  if (std::isinf(a)) return negative ? 2 : 9;
  if (a == 0) return negative ? 5 : 6;
  if (type.flushed(a) == 0) return negative ? 4 : 7;
  return negative ? 3 : 8;
}

/// Many are equal, or differ in only one bit.
std::vector<Sample> pairs_for(const Comparison& comparison) {
  const NumberType type = comparison.type();
  const bool is_class = comparison.condition == "class";
  std::vector<Sample> samples =
      draw_samples(std::vector{type, is_class ? kU16 : type}, is_class ? 2048 : 256);
  for (size_t i = 0; i < samples.size() && !is_class; ++i) {
    auto& [a, b, unused] = samples[i];
    if (comparison.family == "cmpk") {
      b = type.kind == NumberType::signed_integer ? static_cast<int16_t>(kImmediate) : kImmediate;
    }
    if (i % 4 == 0) a = b;
    if (i % 4 == 1) a = b ^ uint64_t{1} << (i / 4 % type.bits);
  }
  return samples;
}

TEST(Comparisons, AgreeWithTheHost) {
  unsigned checked = 0;
  for (const isa::Operation& operation : isa::operations()) {
    const Comparison comparison(operation.name);
    if (comparison.unit.size() != 1 || !comparison.family.starts_with("cmp")) continue;
    const NumberType type = comparison.type();
    const std::vector<Sample> samples = pairs_for(comparison);
    const std::vector<uint64_t> results =
        results_of(comparison.program(), comparison.gpu(), samples);
    for (size_t i = 0; i < samples.size(); ++i) {
      const auto [a, b, unused] = samples[i];
      const bool expected = comparison.condition == "class"
                                ? (b >> class_of(type, a) & 1) != 0
                                : holds(comparison.condition, type.value_of(a), type.value_of(b));
      ASSERT_EQ(static_cast<uint32_t>(results[i]), expected)
          << fmt::format("{} {:#x} {:#x}", operation.name, a, b);
    }
    ++checked;
  }
  EXPECT_GT(checked, 300);
}

}  // namespace
}  // namespace gfxsim::test
