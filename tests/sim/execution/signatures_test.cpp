// A body and a row of the tables each give an operation's operands, and must agree.

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "sim/lowering/rule.h"

namespace gfxsim::sim {
namespace {

bool is_real(isa::Type type) {
  using enum isa::Type;
  return type == f16 || type == bf16 || type == f32 || type == f64 || type == pk_f16 ||
         type == pk_bf16 || type == pk_f32;
}

/// "m" for a mask, and for a value its registers and whether MODE bears on it.
std::string shape_of(std::span<const isa::Parameter> parameters) {
  std::string shape;
  for (const isa::Parameter& parameter : parameters) {
    const bool is_mask = parameter.type == isa::Type::mask;
    shape +=
        is_mask ? "m " : std::to_string(parameter.words) + (is_real(parameter.type) ? "f " : " ");
  }
  return shape;
}

std::string shape_of(const Body& body, std::span<const Port> ports) {
  std::string shape;
  for (const Port& port : ports) {
    if (port.origin != Port::Origin::operand) continue;
    if (port.kind == Port::Kind::bit) {
      shape += body.scalar ? "" : "m ";
      continue;
    }
    const unsigned elements = body.is(Trait::packed) && port.bits != 16 ? 2 : 1;
    shape += std::to_string(elements * port.slots()) + (port.kind == Port::Kind::real ? "f " : " ");
  }
  return shape;
}

TEST(Bodies, TakeTheOperandsOfTheirRows) {
  for (const Body& body : bodies(Backend::portable)) {
    if (!body.name.starts_with("s_") && !body.name.starts_with("v_")) continue;
    const isa::Operation* operation =
        isa::operation_named(body.name.substr(0, body.name.find(' ')));
    if (operation == nullptr) {
      ADD_FAILURE() << body.name << " is no operation";
      continue;
    }
    if (body.is(Trait::reads_high_half)) continue;  // its row has the whole register
    const auto parameters = operation->parameters();
    EXPECT_EQ(shape_of(body, body.inputs), shape_of(parameters.last(operation->source_count)))
        << body.name;
    EXPECT_EQ(shape_of(body, body.outputs), shape_of(parameters.first(operation->result_count)))
        << body.name;
  }
}

TEST(Rules, EachIsTheOnlyMeaningOfAnOperation) {
  for (const Rule& rule : rules()) {
    EXPECT_NE(isa::operation_named(rule.name), nullptr) << rule.name;
    EXPECT_EQ(find_body(Backend::portable, rule.name), nullptr) << rule.name;
    EXPECT_EQ(std::ranges::count(rules(), rule.name, &Rule::name), 1) << rule.name;
  }
}

}  // namespace
}  // namespace gfxsim::sim
