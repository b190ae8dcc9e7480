#pragma once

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
};

enum class NumberFormat : uint8_t { unorm, snorm, uscaled, sscaled, uint, sint, snorm_ogl, real };

struct BufferFormat {
  DataFormat data;
  NumberFormat number;
};

/// What the 7 format bits of a typed buffer instruction mean; nothing if they are reserved.
std::optional<BufferFormat> buffer_format(const Target& target, unsigned bits);

std::string_view name_of(DataFormat format);    // "16_16"
std::string_view name_of(NumberFormat format);  // "UNORM"

}  // namespace gfxsim::isa
