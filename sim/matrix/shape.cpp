#include "sim/matrix/shape.h"

#include <charconv>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace gfxsim::sim::matrix {
namespace {

using enum Element;

constexpr std::pair<std::string_view, Element> kElementNames[] = {
    {"f64", f64}, {"f32", f32}, {"xf32", xf32},  {"f16", f16}, {"bf16", bf16},
    {"fp8", fp8}, {"bf8", bf8}, {"f8f6f4", fp8}, {"f4", fp4},  {"i32", i32},
    {"i8", i8},   {"iu8", u8},  {"iu4", u4}};

/// Takes the parts of a name such as v_mfma_f32_32x32x4_2b_f16 from its front.
class NameReader {
 public:
  explicit NameReader(std::string_view name) : name_(name), rest_(name) {}

  bool at_end() const { return rest_.empty(); }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    if (rest_.starts_with('_')) rest_.remove_prefix(1);
    return true;
  }

  /// 0 if none is next.
  unsigned number(std::string_view unit) {
    unsigned value = 0;
    const char* end = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value).ptr;
    rest_.remove_prefix(end - rest_.data());
    if (value != 0) take(unit);
    return value;
  }

  Element element() {
    for (const auto& [word, element] : kElementNames) {
      if (take(word)) return element;
    }
    throw std::logic_error(fmt::format("{} names no element type at '{}'", name_, rest_));
  }

 private:
  std::string_view name_;
  std::string_view rest_;
};

}  // namespace

Shape shape_of(const isa::Operation& operation) {
  Shape shape{.any_format = operation.is(isa::OperationFlag::any_format)};
  NameReader name(operation.name);
  const bool is_mfma = name.take("v_mfma");
  shape.sparse =
      !is_mfma && !name.take("v_wmma") && (name.take("v_smfmac") || name.take("v_swmmac"));
  shape.scale_span = name.take("scale16") ? 16 : name.take("scale") ? 32 : 0;
  shape.d = name.element();
  shape.c = name.take("f32") ? f32 : shape.d;
  shape.m = name.number("x");
  shape.n = name.number("x");
  shape.k = name.number("");
  name.number("b");  // older names leave the blocks out, so the result's size decides
  shape.a = name.element();
  shape.b = name.at_end() ? shape.a : name.element();

  if (is_mfma) {
    const unsigned result_bits = operation.signature[0].words * 32 * 64;
    shape.blocks = result_bits / (shape.m * shape.n * bits_of(shape.d));
  } else if (shape.m > shape.n) {
    shape.blocks = shape.m / shape.n;
    shape.m = shape.n;
    shape.shares_b = true;
  }
  return shape;
}

}  // namespace gfxsim::sim::matrix
