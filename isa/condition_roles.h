#pragma once

#include <cstdint>

#include "isa/operation.h"
#include "isa/target.h"

namespace gfxsim::isa {

/// How one value can stand to another. Only a NaN is unordered.
enum class Relation : uint8_t { less, equal, greater, unordered };
using Relations = EnumSet<Relation, uint8_t>;

/// The part that an operation plays in working out the condition of a branch.
struct ConditionRole {
  enum class Kind : uint8_t {
    none,
    copy,
    select,        // its first source if SCC is set, and otherwise its second
    select_lanes,  // its second source in the lanes of a mask, and its first in the others
    save_exec,     // its result is EXEC as it was

    bit_and,
    bit_and_not,
    bit_or,
    bitwise,  // any other function of each bit by itself

    compare,   // true if its first source stands to its second as `relations` says
    test_bit,  // the same for one bit of its first source, and zero
    branch,    // taken on the same terms for the register that it reads, and zero

    writes_unnamed_registers,
  };

  Kind kind = Kind::none;
  Relations relations;
};

const ConditionRole& condition_role(const Operation& operation);

/// Whether MODE can make vector instructions use other VGPRs than they name, or skip them.
bool mode_redirects_vector_operations(const Target& target);

}  // namespace gfxsim::isa
