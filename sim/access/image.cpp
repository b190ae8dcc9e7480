#include "sim/access/image.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/state/fault.h"

namespace gfxsim::sim {
namespace {

[[noreturn]] void unsupported(std::string_view what) {
  throw WaveFault{FaultKind::unsupported_instruction,
                  fmt::format("gfxsim does not implement {}", what)};
}

isa::BufferFormat checked_format(const isa::Target& target, const ImageDescriptor& image) {
  if (image.shape >= ImageShape::multisampled) unsupported("multisampled images");
  if (!image.is_linear) unsupported("tiled images");
  if (image.has_levels) unsupported("the layout of images with several mip levels");
  if (const auto format = isa::image_format(target, image.format)) return *format;
  unsupported(fmt::format("image format {:#x}", image.format));
}

TexelFormat format_for(const ir::Access& access, const ImageDescriptor& image) {
  using enum ir::Texels::Conversion;
  const TexelFormat format(checked_format(*access.target, image), image.selects,
                           access.texels && access.texels->halves);
  if (access.atomic && format.bytes() != access.bytes)
    wrong_atomic_size(access.bytes, fmt::format("and a texel has {}", format.bytes()));
  if (!access.texels || access.texels->conversion == by_format) return format;
  return format.as_raw(access.texels->conversion == sign_extend);
}

}  // namespace

ImageDescriptor read_image_descriptor(const Wave& wave, const isa::Target& target,
                                      const ir::TexelAddress& address) {
  std::array<uint32_t, 8> words{};
  std::copy_n(wave.frame + address.descriptor, address.descriptor_words, words.begin());
  return ImageDescriptor::read(target.generation, words);
}

uint32_t image_coordinate(const Wave& wave, const ir::TexelAddress& address, unsigned lane,
                          unsigned i) {
  if (!address.has_halves) return wave.frame[address.rows[i] + lane];
  return wave.frame[address.rows[i / 2] + lane] >> i % 2 * 16 & 0xffff;
}

void wrong_atomic_size(unsigned bytes, std::string_view why) {
  throw WaveFault{FaultKind::illegal_instruction,
                  fmt::format("DMASK asks for an atomic of {} bytes, {}", bytes, why)};
}

Image::Image(const Wave& wave, const ir::Access& access, const ImageDescriptor& descriptor)
    : wave_(wave),
      address_(*access.address_if<ir::TexelAddress>()),
      descriptor_(descriptor),
      format_(format_for(access, descriptor)) {}

std::optional<uint64_t> Image::address(unsigned lane) const {
  const ImageShape shape = address_.dimension ? ImageShape(*address_.dimension) : descriptor_.shape;
  const bool gives_slice =
      address_.dimension
          ? has_slices(shape)
          : address_.declares_array || shape == ImageShape::volume || shape == ImageShape::cube;
  unsigned count = 0;
  const auto next = [&](bool is_given) {
    return is_given ? image_coordinate(wave_, address_, lane, count++) : 0;
  };
  const uint32_t x = next(true);
  const uint32_t y = next(has_rows(shape));
  const uint32_t given_slice = next(gives_slice);
  const uint32_t level = next(address_.has_level);

  const ImageDescriptor& image = descriptor_;
  const uint32_t slice = has_slices(image.shape) ? given_slice : 0;
  if (x >= image.width || y >= image.height || slice >= image.slices || level != 0)
    return std::nullopt;
  const uint64_t row = uint64_t{image.first_slice + slice} * image.height + y;
  return image.base + row * image.row_bytes(format_.bytes()) + x * format_.bytes();
}

}  // namespace gfxsim::sim
