#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/loader/source_line.h"

struct Dwarf;

namespace gfxsim::sim {

/// The calls that a compiler inlined, by the addresses of their code.
class InlinedCalls {
 public:
  /// `dwarf` may be null, and otherwise must outlive this.
  explicit InlinedCalls(Dwarf* dwarf);

  /// From the innermost to the outermost.
  std::vector<Expansion> at(uint64_t address) const;

 private:
  using Index = std::optional<size_t>;  // in `calls_`

  struct Call {
    uint64_t die;  // the offset of its entry in .debug_info
    Index caller;
  };

  void add_children(uint64_t die, Index caller, unsigned depth);
  void assign(uint64_t start, uint64_t end, size_t call);
  Index innermost_at(uint64_t address) const;

  Dwarf* dwarf_;
  std::vector<Call> calls_;
  std::map<uint64_t, Index> innermost_{{0, std::nullopt}};  // from each address up to the next
};

}  // namespace gfxsim::sim
