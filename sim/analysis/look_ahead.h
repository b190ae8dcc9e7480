#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

#include "sim/analysis/register_file.h"
#include "sim/analysis/site.h"

namespace gfxsim::sim {

/// Answers questions about the code that follows an instruction, with or without a launch. Where
/// it cannot tell, it gives the answer that keeps a finding. Safe from several threads.
class LookAhead {
 public:
  LookAhead(InstructionAt code, RegisterFile file) : code_(std::move(code)), file_(file) {}

  /// Whether some path may read what `writer` leaves in the `physical` registers.
  bool may_be_read(const Site& writer, const RegisterUse& physical) const;

  /// Whether the instruction at the offset `first` runs straight on to `second`, which is the same
  /// instruction and has the same sources.
  bool is_repeated_by(int64_t first, const Site& second) const;

 private:
  /// How many instructions one question may look at.
  static constexpr unsigned kReach = 16'384;

  bool search_for_read(const Site& writer, const RegisterUse& physical) const;

  InstructionAt code_;
  RegisterFile file_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<int64_t, Register, uint8_t>, bool> answers_;  // of `may_be_read`
};

}  // namespace gfxsim::sim
