#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/debug/group.h"
#include "sim/runtime/launch.h"

namespace gfxsim::cli::debug {

enum class Space : uint8_t { global, lds, scratch };

/// Memory as one lane of one wave sees it.
struct MemoryView {
  const sim::Dispatch& dispatch;
  const sim::LoweringContext& context;
  std::span<const sim::Argument> arguments;
  const Track* wave;  // without one there is only global memory
  unsigned lane;

  /// `address` is a sum such as `arg1+16`, and `format` starts with a count. Throws InputError
  /// unless every byte is in bounds.
  std::string show(Space space, std::string_view address, std::string_view format) const;

 private:
  const Track& needed_wave() const;
  uint64_t evaluate(std::string_view sum) const;
  uint64_t value_of(std::string_view term) const;
  uint64_t argument(uint64_t number) const;
  std::vector<std::byte> read(Space space, uint64_t address, uint64_t size) const;
};

}  // namespace gfxsim::cli::debug
