// Buffer accesses that convert: the format is the instruction's if it is typed, or the
// descriptor's.

#include "sim/access/buffer.h"
#include "sim/lowering/buffers.h"
#include "sim/lowering/lds.h"
#include "sim/lowering/rule.h"
#include "sim/lowering/texels.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using isa::AccessKind;

template <AccessKind kKind, bool kHigh = false>
void lower_formatted(Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  const isa::Operation& operation = instruction.operation();
  const bool to_lds = instruction.field(Field::lds) != 0;
  ir::Access access = buffer_addressing(b, {.kind = kKind});
  access.data = to_lds ? b.new_row() : data_row(b, kKind);
  access.texels = texels_of(b, (1U << operation.signature[0].words) - 1,
                            operation.is(isa::OperationFlag::half_components));
  access.texels->starts_high = kHigh;
  if (instruction.has(Field::buffer_format))
    access.texels->format =
        known_buffer_format(b.target(), instruction.field(Field::buffer_format));
  b.add(access);
  if (to_lds) {
    store_into_lds(b, access.data, 4);
  } else if (kKind == AccessKind::load) {
    report_residency(b);
  }
}

// The manuals do not say how every conversion rounds.
#define EACH_COUNT(name, kind)                                            \
  RULE(name##_x, Trait::approximate) = lower_formatted<AccessKind::kind>; \
  RULE(name##_xy) = name##_x;                                             \
  RULE(name##_xyz) = name##_x;                                            \
  RULE(name##_xyzw) = name##_x

EACH_COUNT(buffer_load_format, load);
EACH_COUNT(buffer_load_d16_format, load);
EACH_COUNT(tbuffer_load_format, load);
EACH_COUNT(tbuffer_load_d16_format, load);
EACH_COUNT(buffer_store_format, store);
EACH_COUNT(buffer_store_d16_format, store);
EACH_COUNT(tbuffer_store_format, store);
EACH_COUNT(tbuffer_store_d16_format, store);
RULE(buffer_load_d16_hi_format_x, Trait::approximate) = lower_formatted<AccessKind::load, true>;
RULE(buffer_store_d16_hi_format_x, Trait::approximate) = lower_formatted<AccessKind::store, true>;

}  // namespace
}  // namespace gfxsim::sim
