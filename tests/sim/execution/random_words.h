#pragma once

#include <cstdint>
#include <iterator>
#include <random>

namespace gfxsim::test {

/// Words that are often edge cases when read as an integer, an f32, two f16s or half of an f64.
class RandomWords {
 public:
  explicit RandomWords(uint32_t seed) : random_(seed) {}

  uint32_t operator()() {
    constexpr uint32_t kEdges[] = {0,           0x007f'ffff, 0x0080'0000, 0x3f00'0000, 0x3f80'0000,
                                   0x4f00'0000, 0x4f80'0000, 0x477f'e000, 0x477f'f000, 0x3380'0000,
                                   0x7f7f'ffff, 0x7f80'0000, 0x7fc0'0000, 0x7fff'ffff, 0x0010'0000,
                                   0x3ff0'0000, 0x41e0'0000, 0x7ff0'0000, 0x7ff8'0000};
    constexpr uint32_t kHalfEdges[] = {0, 0x3ff, 0x400, 0x3800, 0x3c00, 0x7bff, 0x7c00, 0x7e00};
    const auto half = [&] {
      return (kHalfEdges[below(std::size(kHalfEdges))] + below(2)) | below(2) << 15;
    };
    switch (below(6)) {
      case 0: return (kEdges[below(std::size(kEdges))] + below(4) / 3) ^ below(2) << 31;
      case 1: return half() << 16 | half();
      case 2: return below(96) - 16;
      case 3: return (0x3c00'0000 + below(0x0800'0000)) ^ below(2) << 31;  // near 1
      default: return random_();
    }
  }

  uint32_t below(uint32_t limit) { return random_() % limit; }

  /// All lanes, none, or some.
  uint32_t mask() { return below(2) == 0 ? ~0U : below(8) == 0 ? 0 : random_(); }

 private:
  std::mt19937 random_;
};

}  // namespace gfxsim::test
