#pragma once

#include <array>
#include <utility>

#include "sim/semantics/vocabulary/ports.h"

namespace gfxsim::sim::GFXSIM_BACKEND {

/// An operand of three or four registers.
template <size_t kCount>
using Words = std::array<U32, kCount>;

/// `word(0)`, `word(1)` and so on.
template <size_t kCount>
Words<kCount> make_words(auto word) {
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...> /*indices*/) {
    return Words<kCount>{word(kIndex)...};
  }(std::make_index_sequence<kCount>());
}

template <size_t kCount>
struct Wiring<Words<kCount>> {
  static constexpr Port kPort{Port::Kind::integer, 32 * kCount};
  static auto read(auto& io, unsigned i) {
    return make_words<kCount>([&](unsigned word) { return U32::of(io.word(i + word)); });
  }
  static void write(auto& io, unsigned i, const Words<kCount>& words) {
    for (const U32& word : words) io.set_word(i++, word.word);
  }
};

}  // namespace gfxsim::sim::GFXSIM_BACKEND
