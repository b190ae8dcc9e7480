#include "tests/sim/matrix/manual_layouts.h"

namespace gfxsim::test {
namespace {

int bit(int value, int index) { return value >> index & 1; }

/// CDNA4, 7.1.4.1. `depth` elements of a line are stored.
Location cdna_input(const ManualLayout& l, int bits, int block, int line, int k, int depth) {
  const int per_lane = depth / (64 / (l.m * l.blocks));
  if (per_lane * bits < 256) {
    return {line + l.m * (block + l.blocks * (k / per_lane)), k % per_lane * bits};
  }
  // 7.5.1.3: of eight registers, the last four hold the second half of k.
  const Location in_half = cdna_input(l, bits, block, line, k % (depth / 2), depth / 2);
  return {in_half.lane, in_half.bit + 128 * (k / (depth / 2))};
}

Location rdna4_dense(const ManualLayout& l, int bits, int line, int k) {
  const auto at = [&](int lane32, int lane16, int item) {
    return Location{32 * lane32 + 16 * lane16 + line, item * bits};
  };
  if (bits == 4 && l.k == 16) return at(0, bit(k, 3), k % 8);
  if (l.lanes == 32) {
    if (bits == 16) return at(0, bit(k, 2), 4 * bit(k, 3) + k % 4);
    return bits == 8 ? at(0, bit(k, 3), k % 8) : at(0, bit(k, 4), k % 16);
  }
  if (bits == 16) return at(bit(k, 3), bit(k, 2), k % 4);
  return bits == 8 ? at(bit(k, 2), bit(k, 3), k % 4) : at(bit(k, 3), bit(k, 4), k % 8);
}

Location rdna4_sparse_b(const ManualLayout& l, int bits, int line, int k) {
  const auto at = [&](int lane32, int lane16, int item) {
    return Location{32 * lane32 + 16 * lane16 + line, item * bits};
  };
  if (l.lanes == 32) {
    if (bits == 16) return at(0, bit(k, 3), 8 * bit(k, 4) + k % 8);
    return l.k == 32 ? at(0, bit(k, 4), k % 16) : at(0, bit(k, 5), k % 32);
  }
  if (bits == 16) return at(bit(k, 4), bit(k, 3), k % 8);
  return l.k == 32 ? at(bit(k, 3), bit(k, 4), k % 8) : at(bit(k, 4), bit(k, 5), k % 16);
}

/// CDNA5, 7.12.2 and 7.12.6.1.
Location cdna5_dense(const ManualLayout& l, int bits, int line, int k) {
  if (bits == 32) return {16 * bit(k, 1) + line, 32 * bit(k, 0)};
  if (!l.block_scaled) return {16 * bit(k, 3) + line, (k / 16 * 8 + k % 8) * bits};
  if (bits == 8) return {16 * bit(k, 4) + line % 16, (k / 32 * 16 + k % 16) * 8};
  return {16 * bit(k, 5) + line % 16, 256 * (line / 16) + (k / 64 * 32 + k % 32) * bits};
}

}  // namespace

Location ManualLayout::a(int bits, int block, int row, int step) const {
  const int depth = sparse ? k / 2 : k;
  switch (family) {
    case Family::cdna: return cdna_input(*this, bits, block, row, step, depth);
    case Family::rdna3: return {row, step * bits};
    case Family::cdna5: return cdna5_dense(*this, bits, row, step);
    case Family::rdna4: break;
  }
  ManualLayout packed = *this;  // RDNA4, 7.12.2: "applied on the pre-expanded matrix data"
  packed.k = depth;
  return rdna4_dense(packed, bits, row, step);
}

Location ManualLayout::b(int bits, int block, int column, int step) const {
  if (!sparse) return a(bits, block, column, step);
  if (family == Family::cdna) return cdna_input(*this, bits, block, column, step, k);
  if (family == Family::rdna4) return rdna4_sparse_b(*this, bits, column, step);
  return {16 * bit(step, 4) + column, (step / 32 * 16 + step % 16) * bits};  // CDNA5, 7.12.4
}

Location ManualLayout::sum(int bits, int block, int row, int column) const {
  if (family == Family::rdna3) return {(16 * row + column) % lanes, 16 * row / lanes * 32};
  if (family != Family::cdna) {
    if (lanes == 64) return {32 * bit(row, 2) + 16 * bit(row, 3) + column, row % 4 * bits};
    return {16 * bit(row, 3) + column, (row / 16 * 8 + row % 8) * bits};
  }
  if (bits == 64 && m == 4) return {16 * row + 4 * block + column, 0};  // the calculator
  // CDNA4, 7.1.4.2.
  const int h = bits == 64 ? 1 : 4;
  const int b_i = (64 + n * m / h - 1) / (n * m / h);
  const int m_i = 64 / b_i / n;
  const int g = m / (h * m_i);
  return {column + n * (row / h % m_i + m_i * (block % b_i)),
          (row % h + h * (row / (h * m_i) + g * (block / b_i))) * bits};
}

}  // namespace gfxsim::test
