#pragma once

/// Where AMD's manuals and its Matrix Instruction Calculator put each element, written out case by
/// case as they do. It shares nothing with sim/matrix.
namespace gfxsim::test {

enum class Family : char { cdna, rdna3, rdna4, cdna5 };

/// A lane, and a bit of its registers taken end to end.
struct Location {
  int lane;
  int bit;
};

struct ManualLayout {
  Family family;
  int lanes;
  int m, n, k, blocks;
  bool sparse;
  bool block_scaled;  // the operations with f8f6f4 or f4 in their names

  /// In a sparse A, `step` counts the elements that are stored.
  Location a(int bits, int block, int row, int step) const;
  Location b(int bits, int block, int column, int step) const;
  Location sum(int bits, int block, int row, int column) const;
};

}  // namespace gfxsim::test
