#pragma once

#include <cstdint>
#include <string_view>

#include "isa/enum_set.h"

namespace gfxsim::isa {

/// The classes of instruction that the wait counters tell apart. Most are memory operations, which
/// a counter counts. VALU instructions count in GFX12's expert mode, and a jump empties `xcnt`.
enum class CounterClass : uint8_t {
  none,
  load,  // buffer, image, global or scratch
  returning_atomic,
  store,  // or an atomic that returns nothing
  sample,
  ray,
  flat_load,
  flat_store,
  load_to_lds,
  invalidate,
  write_back,
  async_load,
  async_arrive,
  async_store,
  tensor_load,
  tensor_store,
  lds,
  gds,
  parameter_load,
  scalar,
  message,
  barrier_answer,  // a barrier instruction that returns SCC
  barrier_signal,
  barrier_wait,
  jump,    // a branch that is taken, a call or a return
  branch,  // one that may not be
  vgpr_bank,
  color_export,
  position_export,
  primitive_export,
  blend_export,
  parameter_export,
  valu,
  transcendental,
  matrix,  // and dot products
};
using CounterClasses = EnumSet<CounterClass>;
inline constexpr unsigned kCounterClassCount = static_cast<unsigned>(CounterClass::matrix) + 1;

std::string_view name_of(CounterClass counter_class);

/// The class of an export to `target`, which is the instruction's field.
CounterClass export_class(unsigned target);

}  // namespace gfxsim::isa
