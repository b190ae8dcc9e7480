#include "isa/hardware_registers.h"

#include "sim/lowering/rule.h"
#include "sim/lowering/subword.h"

namespace gfxsim::sim {
namespace {

using isa::HardwareRegisterField;

/// Code is lowered for one MODE, so the block ends here.
void write_mode(Builder& b, Subword field, Slot value) {
  b.call([field, value, next = b.next_address()](Wave& wave) {
    const uint32_t written = wave.frame[value] << field.offset & field.mask();
    wave.mode.bits = (wave.mode.bits & ~field.mask()) | written;
    wave.pc = next;
  });
  b.leave(Exit::Kind::computed);
}

template <unsigned kShift>
void set_mode_controls(Builder& b) {
  write_mode(b, {kShift, 4}, b.scalar(b.instruction().source(0)));
}

Subword mode_field(const Builder& b) {
  const HardwareRegisterField field(b.instruction().source(0).value);
  const isa::HardwareRegister* named = isa::hardware_register(b.target(), field.id);
  if (named == nullptr || !named->state.contains(isa::Implicit::mode)) {
    b.unsupported("hardware registers other than MODE");
  }
  return {field.offset, field.size};
}

RULE(s_round_mode) = set_mode_controls<Mode::kRoundingShift>;
RULE(s_denorm_mode) = set_mode_controls<Mode::kDenormalShift>;
RULE(s_setreg_b32) = [](Builder& b) {
  write_mode(b, mode_field(b), b.scalar(b.instruction().source(1)));
};
RULE(s_setreg_imm32_b32) = s_setreg_b32;
RULE(s_getreg_b32) = [](Builder& b) {
  const Subword field = mode_field(b);
  b.emit("s_mov_b32", {b.scalar_constant((b.mode().bits & field.mask()) >> field.offset),
                       b.scalar_destination(b.instruction().result(0))});
};

}  // namespace
}  // namespace gfxsim::sim
