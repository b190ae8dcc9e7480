#include "sim/matrix/lane_layout.h"

#include <algorithm>

namespace gfxsim::sim::matrix {
namespace {

unsigned scale_steps(const Shape& s) { return s.scale_span == 0 ? 1 : s.k / s.scale_span; }

/// Four registers, or the six that 32 elements of 6 bits fill.
unsigned long_run(Element element) { return bits_of(element) == 6 ? 32 : 128 / bits_of(element); }

Layouts mfma_layouts(const Shape& s) {
  const unsigned groups = 64 / (s.m * s.blocks);
  const auto factor = [&](unsigned steps, Element element) -> LaneLayout {
    return {s.m, steps, s.blocks, s.blocks, groups, std::min(steps / groups, long_run(element))};
  };
  const unsigned abreast = s.n == 4 ? s.blocks : 1;
  const unsigned run = s.d == Element::f64 ? 1 : 4;
  return {.a = factor(s.stored_k(), s.a),
          .b = factor(s.k, s.b),
          .sums = {s.n, s.m, s.blocks, abreast, 64 / (s.n * abreast), run},
          .scales = {s.m, scale_steps(s), 1, 1, groups, 1}};
}

/// The lanes past 15 must repeat A and B, and are not read.
Layouts repeated_layouts(const Shape& s, unsigned wave_size) {
  const LaneLayout factor{s.m, s.k, 1, 1, 1, s.k};
  return {.a = factor, .b = factor, .sums = {s.n, s.m, 1, 1, wave_size / s.n, 1}};
}

/// Wave64 folds any matrix that would take more than one register in wave32.
Layouts wmma_layouts(const Shape& s, const isa::Target& target, unsigned wave_size) {
  const auto dealt = [&](unsigned steps, unsigned blocks, Element element, unsigned run) {
    const bool folded = wave_size == 64 && steps / 2 * bits_of(element) > 32;
    return LaneLayout{s.n, steps, blocks, 1, 2, std::min(steps / 2, run), folded};
  };
  const auto run = [&](Element element) {
    if (target.has(isa::Quirk::wmma_runs_of_64_bits)) return 64 / bits_of(element);
    return s.any_format || element == Element::fp4 ? long_run(element) : 8;
  };
  return {.a = dealt(s.stored_k(), s.blocks, s.a, run(s.a)),
          .b = dealt(s.k, 1, s.b, run(s.b) * (s.sparse ? 2 : 1)),
          .sums = dealt(s.m, s.blocks, s.d, 8),
          .scales = {s.m, scale_steps(s), 2, 2, 1, scale_steps(s)}};
}

}  // namespace

Layouts layouts_of(const Shape& shape, const isa::Target& target, unsigned wave_size) {
  if (shape.is_mfma) return mfma_layouts(shape);
  if (target.has(isa::Quirk::wmma_repeats_inputs)) return repeated_layouts(shape, wave_size);
  return wmma_layouts(shape, target, wave_size);
}

}  // namespace gfxsim::sim::matrix
