#include "isa/element.h"

#include <array>

namespace gfxsim::isa {

std::string_view name_of(Element element) {
  static constexpr auto kElementNames = std::to_array<std::string_view>(
      {"f64",      "f32",      "xf32", "f16",  "bf16", "fp8", "bf8", "fp6", "bf6", "fp4",
       "fp8_fnuz", "bf8_fnuz", "e8m0", "e5m3", "i32",  "i8",  "u8",  "i4",  "u4",  "index"});
  static_assert(kElementNames.size() == static_cast<size_t>(Element::index) + 1);
  return kElementNames[static_cast<size_t>(element)];
}

}  // namespace gfxsim::isa
