// Images without a sampler.

#include <bit>

#include <fmt/format.h>

#include "sim/access/image_access.h"
#include "sim/lowering/buffers.h"
#include "sim/lowering/placed_atomic.h"
#include "sim/lowering/rule.h"
#include "sim/lowering/texels.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using isa::AccessKind;

/// The `pck` forms move a texel's bytes as they are.
enum class Conversion : uint8_t { by_format, zero_extend, sign_extend };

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

ImageAccess image_addressing(Builder& b) {
  const decoder::Instruction& instruction = b.instruction();
  const auto shape = static_cast<ImageShape>(instruction.field(Field::dim));
  return {.target = &b.target(),
          .descriptor = b.scalar_pair(instruction.operand(decoder::Role::scalar_base)),
          .descriptor_words = instruction.field(Field::r128) != 0 ? 4U : 8U,
          .address = address_rows(b),
          .half_addresses = instruction.field(Field::a16) != 0,
          .shape = instruction.has(Field::dim) ? std::optional(shape) : std::nullopt,
          .declares_array = instruction.field(Field::da) != 0,
          .has_level = instruction.operation().image_address.level};
}

/// With an empty DMASK, a load still writes one register.
TexelAccess image_data(Builder& b, AccessKind kind) {
  const unsigned components = std::max<unsigned>(b.instruction().field(Field::dmask), 1);
  return texel_access(b, kind, data_row(b, kind), components,
                      b.instruction().field(Field::d16) != 0);
}

template <AccessKind kKind, Conversion kConversion = Conversion::by_format>
void lower_texel_access(Builder& b) {
  const ImageAccess access = image_addressing(b);
  const TexelAccess texels = image_data(b, kKind);
  if (kConversion != Conversion::by_format && texels.registers.halves)
    b.unsupported("D16 without a conversion");
  b.call([=, is_empty = b.instruction().field(Field::dmask) == 0](Wave& wave) {
    const ImageDescriptor descriptor = access.read_descriptor(wave);
    if (!descriptor.is_bound || is_empty || wave.exec() == 0) return texels.run_unbound(wave);
    const Image image(wave, access, descriptor, texels.registers.halves);
    texels.run(wave,
               kConversion == Conversion::by_format
                   ? image.format()
                   : image.format().as_raw(kConversion == Conversion::sign_extend),
               [&](unsigned lane) { return image.address(lane); });
  });
  if (kKind == AccessKind::load) report_residency(b);
}

RULE(image_load, Trait::approximate) = lower_texel_access<AccessKind::load>;
RULE(image_load_pck) = lower_texel_access<AccessKind::load, Conversion::zero_extend>;
RULE(image_load_pck_sgn) = lower_texel_access<AccessKind::load, Conversion::sign_extend>;
RULE(image_store, Trait::approximate) = lower_texel_access<AccessKind::store>;
RULE(image_store_pck) = lower_texel_access<AccessKind::store, Conversion::zero_extend>;
RULE(image_load_mip) = image_load;
RULE(image_load_mip_pck) = image_load_pck;
RULE(image_load_mip_pck_sgn) = image_load_pck_sgn;
RULE(image_store_mip) = image_store;
RULE(image_store_mip_pck) = image_store_pck;

RULE(image_get_resinfo) = [](Builder& b) {
  b.call([access = image_addressing(b), texels = image_data(b, AccessKind::load)](Wave& wave) {
    const ImageDescriptor descriptor = access.read_descriptor(wave);
    for_each_lane(wave.exec(), [&](unsigned lane) {
      texels.registers.write(wave, lane, descriptor.sizes(access.address_component(wave, lane, 0)));
    });
  });
  report_residency(b);
};

[[noreturn]] void wrong_size(unsigned bytes, std::string_view where) {
  throw WaveFault{FaultKind::illegal_instruction,
                  fmt::format("DMASK asks for an atomic of {} bytes, {}", bytes, where)};
}

/// DMASK counts the registers, and so chooses between the two updates.
void lower_image_atomic(Builder& b, std::string_view narrow, std::string_view wide) {
  const unsigned values = b.instruction().operation().signature[0].words;
  const uint8_t bytes = 4 * std::popcount<uint8_t>(b.instruction().field(Field::dmask)) / values;
  const std::string_view update = bytes == 4 ? narrow : bytes == 8 ? wide : "";
  if (update.empty()) wrong_size(bytes, "and there is none");

  const auto open = [access = image_addressing(b), bytes](const Wave& wave) {
    const ImageDescriptor descriptor = access.read_descriptor(wave);
    std::optional<Image> image;
    if (descriptor.is_bound && wave.exec() != 0) image.emplace(wave, access, descriptor, false);
    if (image && image->format().bytes() != bytes)
      wrong_size(bytes, fmt::format("and a texel has {}", image->format().bytes()));
    return [image](unsigned lane) { return image ? image->address(lane) : std::nullopt; };
  };
  lower_placed_atomic(b, {.kind = AccessKind::atomic, .bytes = bytes, .update = update}, open);
  if (b.instruction().operand(decoder::Role::result).is_vector()) report_residency(b);
}

#define IMAGE_ATOMIC(name, narrow, wide) \
  RULE(image_atomic_##name) = [](Builder& b) { lower_image_atomic(b, narrow, wide); }

IMAGE_ATOMIC(swap, "swap_b32", "swap_b64");
IMAGE_ATOMIC(cmpswap, "cmpswap_b32", "cmpswap_b64");
IMAGE_ATOMIC(add, "add_u32", "add_u64");
IMAGE_ATOMIC(sub, "sub_u32", "sub_u64");
IMAGE_ATOMIC(rsub, "rsub_u32", "rsub_u64");
IMAGE_ATOMIC(smin, "min_i32", "min_i64");
IMAGE_ATOMIC(umin, "min_u32", "min_u64");
IMAGE_ATOMIC(smax, "max_i32", "max_i64");
IMAGE_ATOMIC(umax, "max_u32", "max_u64");
IMAGE_ATOMIC(and, "and_b32", "and_b64");
IMAGE_ATOMIC(or, "or_b32", "or_b64");
IMAGE_ATOMIC(xor, "xor_b32", "xor_b64");
IMAGE_ATOMIC(inc, "inc_u32", "inc_u64");
IMAGE_ATOMIC(dec, "dec_u32", "dec_u64");
IMAGE_ATOMIC(fcmpswap, "cmpswap_f32", "cmpswap_f64");
IMAGE_ATOMIC(fmin, "min_f32", "min_f64");
IMAGE_ATOMIC(fmax, "max_f32", "max_f64");
IMAGE_ATOMIC(add_flt, "add_f32", "");
IMAGE_ATOMIC(min_flt, "min_num_f32", "");
IMAGE_ATOMIC(max_flt, "max_num_f32", "");
IMAGE_ATOMIC(pk_add_f16, "pk_add_f16", "");
IMAGE_ATOMIC(pk_add_bf16, "pk_add_bf16", "");

}  // namespace
}  // namespace gfxsim::sim
