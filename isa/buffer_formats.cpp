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
  Numbers gfx10;
  Numbers gfx11 = gfx10;
};

constexpr DataFormatRow kDataFormats[] = {
    {"INVALID", {unorm}},
    {"8", kFixed},
    {"16", kAll},
    {"8_8", kFixed},
    {"32", kWhole},
    {"16_16", kAll},
    {"10_11_11", kAll, {real}},
    {"11_11_10", kAll, {real}},
    {"10_10_10_2", kFixed, {unorm, snorm, uint, sint}},
    {"2_10_10_10", kFixed},
    {"8_8_8_8", kFixed},
    {"32_32", kWhole},
    {"16_16_16_16", kAll},
    {"32_32_32", kWhole},
    {"32_32_32_32", kWhole},
    {"RESERVED_15", {}},
};

constexpr std::string_view kNumberNames[] = {"UNORM", "SNORM", "USCALED",   "SSCALED",
                                             "UINT",  "SINT",  "SNORM_OGL", "FLOAT"};

}  // namespace

std::optional<BufferFormat> buffer_format(const Target& target, unsigned bits) {
  if (target.generation < Generation::gfx10) {
    return BufferFormat{static_cast<DataFormat>(bits & 15), static_cast<NumberFormat>(bits >> 4)};
  }
  for (unsigned data = 0; data < std::size(kDataFormats); ++data) {
    const DataFormatRow& row = kDataFormats[data];
    const Numbers numbers = target.generation == Generation::gfx10 ? row.gfx10 : row.gfx11;
    for (unsigned i = 0; i < std::size(kNumberNames); ++i) {
      const auto number = static_cast<NumberFormat>(i);
      if (numbers.contains(number) && bits-- == 0) {
        return BufferFormat{static_cast<DataFormat>(data), number};
      }
    }
  }
  return std::nullopt;
}

std::string_view name_of(DataFormat format) {
  return kDataFormats[static_cast<unsigned>(format)].name;
}

std::string_view name_of(NumberFormat format) {
  return kNumberNames[static_cast<unsigned>(format)];
}

}  // namespace gfxsim::isa
