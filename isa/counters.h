#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/layout.h"
#include "isa/target.h"

namespace gfxsim::isa {

/// One count in the immediate of a wait. All ones waits for nothing.
struct CounterField {
  std::string_view name;
  Bits bits;
  Sets sets;

  unsigned of(uint32_t immediate) const { return bits.raw(&immediate); }
  unsigned most() const { return of(~0U); }
};

/// The fields of s_waitcnt, for every target.
std::span<const CounterField> counter_fields();

/// The fields of s_waitcnt_depctr and s_wait_alu, for every target.
std::span<const CounterField> dependency_fields();

}  // namespace gfxsim::isa
