#include "isa/buffer_formats.h"

#include "isa/enum_set.h"

namespace gfxsim::isa {
namespace {

using enum NumberFormat;
using Numbers = EnumSet<NumberFormat, uint8_t>;

constexpr Numbers kFixed{unorm, snorm, uscaled, sscaled, uint, sint};
constexpr Numbers kAll = kFixed | Numbers{real};
constexpr Numbers kWhole{uint, sint, real};

/// From GFX10 the formats are numbered in one run: each data format with those it combines with.
struct DataFormatRow {
  std::string_view name;
  std::array<uint8_t, 4> bits;
  Numbers gfx10;
  Numbers gfx11 = gfx10;
};

constexpr DataFormatRow kDataFormats[] = {
    {"INVALID", {}, {unorm}},
    {"8", {8}, kFixed},
    {"16", {16}, kAll},
    {"8_8", {8, 8}, kFixed},
    {"32", {32}, kWhole},
    {"16_16", {16, 16}, kAll},
    {"10_11_11", {11, 11, 10}, kAll, {real}},
    {"11_11_10", {10, 11, 11}, kAll, {real}},
    {"10_10_10_2", {2, 10, 10, 10}, kFixed, {unorm, snorm, uint, sint}},
    {"2_10_10_10", {10, 10, 10, 2}, kFixed},
    {"8_8_8_8", {8, 8, 8, 8}, kFixed},
    {"32_32", {32, 32}, kWhole},
    {"16_16_16_16", {16, 16, 16, 16}, kAll},
    {"32_32_32", {32, 32, 32}, kWhole},
    {"32_32_32_32", {32, 32, 32, 32}, kWhole},
    {"RESERVED_15", {}, {}},
    {"5_6_5", {5, 6, 5}, {}},
    {"1_5_5_5", {5, 5, 5, 1}, {}},
    {"5_5_5_1", {1, 5, 5, 5}, {}},
    {"4_4_4_4", {4, 4, 4, 4}, {}},
};

constexpr std::string_view kNumberNames[] = {"UNORM", "SNORM",     "USCALED", "SSCALED", "UINT",
                                             "SINT",  "SNORM_OGL", "FLOAT",   "SRGB"};

/// The formats that only images have, and their numbers from GFX10.
struct ImageFormatRow {
  BufferFormat format;
  uint8_t gfx10;
  uint8_t gfx11;
};

constexpr ImageFormatRow kImageFormats[] = {
    {{DataFormat::d8, srgb}, 128, 64},        {{DataFormat::d8_8, srgb}, 129, 65},
    {{DataFormat::d8_8_8_8, srgb}, 130, 66},  {{DataFormat::d5_6_5, unorm}, 133, 68},
    {{DataFormat::d1_5_5_5, unorm}, 134, 69}, {{DataFormat::d5_5_5_1, unorm}, 135, 70},
    {{DataFormat::d4_4_4_4, unorm}, 136, 71},
};

}  // namespace

std::optional<BufferFormat> buffer_format(const Target& target, unsigned bits) {
  if (target.generation < Generation::gfx10) {
    return BufferFormat{static_cast<DataFormat>(bits & 15), static_cast<NumberFormat>(bits >> 4)};
  }
  for (unsigned data = 0; data < std::size(kDataFormats); ++data) {
    const DataFormatRow& row = kDataFormats[data];
    const Numbers numbers = target.generation == Generation::gfx10 ? row.gfx10 : row.gfx11;
    for (unsigned i = 0; i <= static_cast<unsigned>(real); ++i) {
      const auto number = static_cast<NumberFormat>(i);
      if (numbers.contains(number) && bits-- == 0) {
        return BufferFormat{static_cast<DataFormat>(data), number};
      }
    }
  }
  return std::nullopt;
}

std::optional<BufferFormat> image_format(const Target& target, unsigned bits) {
  if (target.generation < Generation::gfx10) {
    constexpr unsigned kSrgb = 9;
    const unsigned data = bits & 63;
    const unsigned number = bits >> 6;
    if (data >= std::size(kDataFormats) || (number > 7 && number != kSrgb)) return std::nullopt;
    return BufferFormat{static_cast<DataFormat>(data),
                        number == kSrgb ? srgb : static_cast<NumberFormat>(number)};
  }
  for (const ImageFormatRow& row : kImageFormats) {
    if (bits == (target.generation == Generation::gfx10 ? row.gfx10 : row.gfx11)) return row.format;
  }
  return buffer_format(target, bits);
}

std::array<uint8_t, 4> component_bits(DataFormat format) {
  return kDataFormats[static_cast<unsigned>(format)].bits;
}

std::string_view name_of(DataFormat format) {
  return kDataFormats[static_cast<unsigned>(format)].name;
}

std::string_view name_of(NumberFormat format) {
  return kNumberNames[static_cast<unsigned>(format)];
}

}  // namespace gfxsim::isa
