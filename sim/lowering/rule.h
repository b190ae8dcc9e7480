#pragma once

#include <span>
#include <string_view>

#include "sim/lowering/builder.h"

/// Defines how an operation that is too irregular for a body is lowered:
///
///     RULE(s_endpgm) = [](Builder& b) { b.leave(ir::Exit::Kind::end); };
#define RULE(name, ...)                                                                           \
  [[gnu::used, gnu::retain, gnu::section("gfxsim_rules")]] constexpr Rule name = RuleDefinition { \
    #name, { __VA_ARGS__ }                                                                        \
  }

namespace gfxsim::sim {

struct alignas(32) Rule {
  std::string_view name;
  void (*lower)(Builder&);
  Traits traits;
};

struct RuleDefinition {
  std::string_view name;
  Traits traits;

  constexpr Rule operator=(void (*lower)(Builder&)) const { return {name, lower, traits}; }
  constexpr Rule operator=(const Rule& other) const {
    return {name, other.lower, traits | other.traits};
  }
};

std::span<const Rule> rules();

}  // namespace gfxsim::sim
