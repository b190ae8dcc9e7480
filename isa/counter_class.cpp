#include "isa/counter_class.h"

#include <array>

namespace gfxsim::isa {
namespace {

using enum CounterClass;

constexpr std::array<std::string_view, kCounterClassCount> kNames{"none",
                                                                  "load",
                                                                  "returning atomic",
                                                                  "store",
                                                                  "sample",
                                                                  "ray",
                                                                  "flat load",
                                                                  "flat store",
                                                                  "load into LDS",
                                                                  "invalidate",
                                                                  "write-back",
                                                                  "async load",
                                                                  "async arrive",
                                                                  "async store",
                                                                  "tensor load",
                                                                  "tensor store",
                                                                  "LDS",
                                                                  "GDS",
                                                                  "parameter load",
                                                                  "scalar memory",
                                                                  "message",
                                                                  "barrier answer",
                                                                  "barrier signal",
                                                                  "barrier wait",
                                                                  "jump",
                                                                  "branch",
                                                                  "VGPR bank switch",
                                                                  "color export",
                                                                  "position export",
                                                                  "primitive export",
                                                                  "blend export",
                                                                  "parameter export",
                                                                  "VALU",
                                                                  "transcendental",
                                                                  "matrix"};

}  // namespace

std::string_view name_of(CounterClass counter_class) {
  return kNames[static_cast<unsigned>(counter_class)];
}

CounterClass export_class(unsigned target) {
  if (target >= 32) return parameter_export;
  if (target >= 21) return blend_export;
  if (target == 20) return primitive_export;
  return target >= 12 ? position_export : color_export;
}

}  // namespace gfxsim::isa
