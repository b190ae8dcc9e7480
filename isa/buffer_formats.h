#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "isa/target.h"

namespace gfxsim::isa {

/// The widths of an element's components, as the manuals name them.
enum class DataFormat : uint8_t {
  invalid,
  d8,
  d16,
  d8_8,
  d32,
  d16_16,
  d10_11_11,
  d11_11_10,
  d10_10_10_2,
  d2_10_10_10,
  d8_8_8_8,
  d32_32,
  d16_16_16_16,
  d32_32_32,
  d32_32_32_32,
  reserved,
  d5_6_5,  // from here on, only images have them
  d1_5_5_5,
  d5_5_5_1,
  d4_4_4_4,
};

enum class NumberFormat : uint8_t {
  unorm,
  snorm,
  uscaled,
  sscaled,
  uint,
  sint,
  snorm_ogl,
  real,
  srgb,  // only images have it
};

struct BufferFormat {
  DataFormat data;
  NumberFormat number;
};

/// What the 7 format bits of a typed buffer instruction mean; nothing if they are reserved.
std::optional<BufferFormat> buffer_format(const Target& target, unsigned bits);

/// The same for an image descriptor's. Nothing for compressed, subsampled and depth formats too.
std::optional<BufferFormat> image_format(const Target& target, unsigned bits);

/// From X, which has the lowest bits, to W. One that the format lacks has none.
std::array<uint8_t, 4> component_bits(DataFormat format);

std::string_view name_of(DataFormat format);    // "16_16"
std::string_view name_of(NumberFormat format);  // "UNORM"

}  // namespace gfxsim::isa
