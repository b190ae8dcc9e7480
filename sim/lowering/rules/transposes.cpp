// Transposing loads. Each lane reads N adjacent elements. Then each team of N adjacent lanes takes
// what N source lanes have read: a lane's place in its team chooses one element from each of them.

#include <array>

#include "sim/lowering/lds.h"
#include "sim/lowering/memory.h"
#include "sim/lowering/rule.h"

namespace gfxsim::sim {
namespace {

/// The source lanes are dealt out `run` at a time, to `teams` teams in turn until those are full.
struct Transposition {
  unsigned element_bits;
  unsigned elements;
  unsigned run;
  unsigned teams;

  constexpr unsigned words() const { return elements * element_bits / 32; }
  constexpr unsigned first_source(unsigned team) const {
    return team / teams * teams * elements + team % teams * run;
  }
  constexpr unsigned distance_to_source(unsigned element) const {
    return element / run * teams * run + element % run;
  }
};

/// What `lane` receives from the rows at `tile`, which are `stride` words apart.
template <Transposition kLayout>
auto column(const uint32_t* tile, unsigned stride, unsigned lane) {
  constexpr unsigned kBits = kLayout.element_bits;
  constexpr bool kStraddles = 32 % kBits != 0;
  const unsigned place = lane % kLayout.elements * kBits;
  const uint32_t* const row =
      tile + place / 32 * stride + kLayout.first_source(lane / kLayout.elements);

  std::array<uint32_t, kLayout.words() + 1> words{};
#pragma GCC unroll 16
  for (unsigned i = 0; i < kLayout.elements; ++i) {
    const uint32_t* const source = row + kLayout.distance_to_source(i);
    const uint64_t around = source[0] | (kStraddles ? uint64_t{source[stride]} << 32 : 0);
    const uint64_t element = (around >> place % 32 & ((1U << kBits) - 1)) << i * kBits % 32;
    words[i * kBits / 32] |= element;
    words[i * kBits / 32 + 1] |= element >> 32;
  }
  return words;
}

template <Transposition kLayout>
void load_transposed(Builder& b) {
  constexpr unsigned kWords = kLayout.words();
  const decoder::Operand result = b.instruction().operand(decoder::Role::result);
  ir::Access access = addressing(b, irregular_access(b, isa::AccessKind::load, 4 * kWords));

  // In GFX12's wave64 only 32 lanes read, and the others take the second half of their results.
  const bool is_folded = result.words < kWords;
  const unsigned readers = is_folded ? 32 : b.lanes();
  std::array<Slot, kWords> destinations;
  for (unsigned word = 0; word < kWords; ++word) {
    destinations[word] = word % result.words * b.lanes() + word / result.words * 32;
  }

  // All lanes take part, unless none is active.
  access.mask = computed_mask(b, {}, [all = ~uint64_t{0} >> (64 - readers)](Wave& wave) {
    return wave.exec() != 0 ? all : 0;
  });

  const auto transpose = [=](const Wave& wave, const uint32_t* tile, uint32_t* to) {
    const unsigned stride = wave.lanes();
    for (unsigned lane = 0; lane < readers; ++lane) {
      const auto words = column<kLayout>(tile, stride, lane);
      for (unsigned word = 0; word < kWords; ++word) to[destinations[word] + lane] = words[word];
    }
  };
  const ir::Use tile = ir::whole_rows(load_into_temporaries(b, access), kWords);
  const ir::Use to = ir::whole_rows(b.vector_register(result), result.words);
  b.add(ir::Rearrangement{tile, to, transpose});
}

// Element bits, elements, run, teams.
RULE(ds_read_b64_tr_b16) = load_transposed<Transposition{16, 4, 1, 4}>;
RULE(ds_read_b64_tr_b8) = load_transposed<Transposition{8, 8, 1, 2}>;
RULE(ds_read_b96_tr_b6) = load_transposed<Transposition{6, 16, 16, 1}>;
RULE(ds_read_b64_tr_b4) = load_transposed<Transposition{4, 16, 16, 1}>;

RULE(ds_load_tr16_b128) = load_transposed<Transposition{16, 8, 8, 1}>;
RULE(ds_load_tr8_b64) = load_transposed<Transposition{8, 8, 4, 2}>;
RULE(ds_load_tr6_b96) = load_transposed<Transposition{6, 16, 4, 2}>;
RULE(ds_load_tr4_b64) = load_transposed<Transposition{4, 16, 8, 2}>;

RULE(global_load_tr_b128) = ds_load_tr16_b128;
RULE(global_load_tr_b64) = ds_load_tr8_b64;
RULE(global_load_tr6_b96) = ds_load_tr6_b96;
RULE(global_load_tr4_b64) = ds_load_tr4_b64;

}  // namespace
}  // namespace gfxsim::sim
