#include "sim/access/image_access.h"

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

}  // namespace

ImageDescriptor ImageAccess::read_descriptor(const Wave& wave) const {
  std::array<uint32_t, 8> words{};
  std::copy_n(wave.frame + descriptor, descriptor_words, words.begin());
  return ImageDescriptor::read(target->generation, words);
}

uint32_t ImageAccess::address_component(const Wave& wave, unsigned lane, unsigned i) const {
  if (!half_addresses) return wave.frame[address[i] + lane];
  return wave.frame[address[i / 2] + lane] >> i % 2 * 16 & 0xffff;
}

Image::Image(const Wave& wave, const ImageAccess& access, const ImageDescriptor& descriptor,
             bool halves)
    : wave_(wave),
      access_(access),
      descriptor_(descriptor),
      format_(checked_format(*access.target, descriptor), descriptor.selects, halves) {}

std::optional<uint64_t> Image::address(unsigned lane) const {
  const ImageShape shape = access_.shape.value_or(descriptor_.shape);
  const bool gives_slice = access_.shape ? has_slices(shape)
                                         : access_.declares_array || shape == ImageShape::volume ||
                                               shape == ImageShape::cube;
  unsigned count = 0;
  const auto next = [&](bool is_given) {
    return is_given ? access_.address_component(wave_, lane, count++) : 0;
  };
  const uint32_t x = next(true);
  const uint32_t y = next(has_rows(shape));
  const uint32_t given_slice = next(gives_slice);
  const uint32_t level = next(access_.has_level);

  const ImageDescriptor& image = descriptor_;
  const uint32_t slice = has_slices(image.shape) ? given_slice : 0;
  if (x >= image.width || y >= image.height || slice >= image.slices || level != 0)
    return std::nullopt;
  const uint64_t row = uint64_t{image.first_slice + slice} * image.height + y;
  return image.base + row * image.row_bytes(format_.bytes()) + x * format_.bytes();
}

}  // namespace gfxsim::sim
