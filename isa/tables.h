#pragma once

// The arrays that isa/tablegen makes of isa/tables when the project is built.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "isa/conversion.h"
#include "isa/layout.h"
#include "isa/matrix_shape.h"
#include "isa/operation.h"
#include "isa/target.h"

namespace gfxsim::isa::tables {

/// An operation in one form. All but the opcode are positions in the arrays below.
struct Real {
  uint16_t operation;
  uint16_t mnemonic;
  uint16_t layout;
  uint16_t opcode;
};

/// The part of kReals that belongs to one instruction set.
struct Part {
  InstructionSet set;
  EnumSet<InstructionSet> lineage;  // itself and those it inherits from
  uint32_t first;
  uint32_t count;
};

/// Holds its text in place, so that loading the library has no pointer to relocate.
struct Mnemonic {
  uint8_t length;
  char letters[47];

  std::string_view text() const { return {letters, length}; }
};

struct FieldName {
  Field field;
  std::string_view name;
};

/// A value in a column that only a few operations have. Such a column is sorted by operation.
template <class Value>
struct SparseCell {
  uint16_t operation;
  Value value;
};

extern const std::span<const FieldName> kFieldNames;
extern const std::span<const Operation> kOperations;  // sorted by name
extern const std::span<const SparseCell<MatrixShape>> kMatrixShapes;
extern const std::span<const SparseCell<Conversion>> kConversions;
extern const std::span<const Real> kReals;
extern const std::span<const Part> kParts;
extern const std::span<const Mnemonic> kMnemonics;
extern const std::span<const Layout> kLayouts;

inline const Part& part_of(InstructionSet set) {
  return *std::ranges::find(kParts, set, &Part::set);
}

}  // namespace gfxsim::isa::tables
