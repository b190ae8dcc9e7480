// Images without a sampler.

#include <bit>

#include "sim/access/image.h"
#include "sim/access/texel_registers.h"
#include "sim/lowering/buffers.h"
#include "sim/lowering/rule.h"
#include "sim/lowering/texels.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using isa::AccessKind;

using TexelConversion = ir::Texels::Conversion;

/// After the registers that the instruction names one by one, the rest follow the last.
std::array<Slot, 4> address_rows(const Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  std::array<Slot, 4> rows;
  for (unsigned i = 0; i < rows.size(); ++i) {
    const unsigned part = std::min(i, instruction.address_count() - 1);
    rows[i] = b.vector_register(instruction.address(part), i - part);
  }
  return rows;
}

ir::TexelAddress texel_address(Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  unsigned row_count = 0;
  for (unsigned i = 0; i < instruction.address_count(); ++i)
    row_count += instruction.address(i).words;
  const auto dimension = static_cast<uint8_t>(instruction.field(Field::dim));
  return {.descriptor = b.scalar_pair(instruction.operand(decoder::Role::scalar_base)),
          .descriptor_words = static_cast<uint8_t>(instruction.field(Field::r128) != 0 ? 4 : 8),
          .row_count = static_cast<uint8_t>(row_count),
          .rows = address_rows(b),
          .dimension = instruction.has(Field::dim) ? std::optional(dimension) : std::nullopt,
          .declares_array = instruction.field(Field::da) != 0,
          .has_level = instruction.operation().image_address.level,
          .has_halves = instruction.field(Field::a16) != 0};
}

/// With an empty DMASK, a load still writes one register.
ir::Texels image_texels(const Builder& b) {
  const unsigned components = b.instruction().field(Field::dmask);
  ir::Texels texels =
      texels_of(b, std::max(components, 1U), b.instruction().field(Field::d16) != 0);
  texels.is_empty = components == 0;
  return texels;
}

template <AccessKind kKind, TexelConversion kConversion = TexelConversion::by_format>
void lower_texel_access(Builder& b) {
  ir::Access access = new_access(b, {.kind = kKind}, texel_address(b));
  access.data = data_row(b, kKind);
  access.texels = image_texels(b);
  access.texels->conversion = kConversion;
  if (kConversion != TexelConversion::by_format && access.texels->halves)
    b.unsupported("D16 without a conversion");
  b.add(access);
  if (kKind == AccessKind::load) report_residency(b);
}

RULE(image_load, Trait::approximate) = lower_texel_access<AccessKind::load>;
RULE(image_load_pck) = lower_texel_access<AccessKind::load, TexelConversion::zero_extend>;
RULE(image_load_pck_sgn) = lower_texel_access<AccessKind::load, TexelConversion::sign_extend>;
RULE(image_store, Trait::approximate) = lower_texel_access<AccessKind::store>;
RULE(image_store_pck) = lower_texel_access<AccessKind::store, TexelConversion::zero_extend>;
RULE(image_load_mip) = image_load;
RULE(image_load_mip_pck) = image_load_pck;
RULE(image_load_mip_pck_sgn) = image_load_pck_sgn;
RULE(image_store_mip) = image_store;
RULE(image_store_mip_pck) = image_store_pck;

RULE(image_get_resinfo) = [](Builder& b) {
  const ir::TexelAddress address = texel_address(b);
  const ir::Texels texels = image_texels(b);
  const Slot result = data_row(b, AccessKind::load);
  ir::Effects effects{uses_of(address), {ir::rows(result, texels.row_count()).partly()}};
  effects.reads.push_back(ir::kExec);
  b.call(effects, [=, &target = b.target()](Wave& wave) {
    const ImageDescriptor descriptor = read_image_descriptor(wave, target, address);
    for_each_lane(wave.exec(), [&](unsigned lane) {
      const uint32_t level = image_coordinate(wave, address, lane, 0);
      TexelRegisters(wave, texels, result).write(lane, descriptor.sizes(level));
    });
  });
  report_residency(b);
};

}  // namespace

void lower_image_atomic(Builder& b) {
  // DMASK counts the registers of its values, and so chooses between 32 and 64 bits.
  const isa::Operation& operation = b.instruction().operation();
  const unsigned values = operation.signature[0].words;
  const uint8_t bytes = 4 * std::popcount<uint8_t>(b.instruction().field(Field::dmask)) / values;
  isa::AtomicUpdate update = operation.memory.update;
  if (bytes == 8 && operation.is(isa::OperationFlag::wide_by_dmask)) {
    update.type = isa::widened(update.type);
  } else if (bytes != 4) {
    wrong_atomic_size(bytes, "and there is none");
  }
  emit_atomic_in_place(
      b, new_access(b, {.kind = AccessKind::atomic, .bytes = bytes}, texel_address(b)), update);
  if (b.instruction().operand(decoder::Role::result).is_vector()) report_residency(b);
}

}  // namespace gfxsim::sim
