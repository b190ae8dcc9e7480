#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/debug/engine.h"
#include "sim/runtime/launch.h"

namespace gfxsim::cli::debug {

/// Evaluates the addresses that `x` is given, and formats the memory there.
struct MemoryView {
  const Debugger& debugger;
  std::span<const sim::Argument> arguments;
  LaneMemory memory;

  /// `sum` is an address such as `arg1+16`, and `letters` is a count and a format such as `8f32`.
  /// Throws InputError unless every byte is in bounds.
  std::string show(Space named_space, std::string_view sum, std::string_view letters) const;

 private:
  uint64_t evaluate(std::string_view sum) const;
  uint64_t value_of(std::string_view term) const;
  uint64_t argument(uint64_t number) const;
};

}  // namespace gfxsim::cli::debug
