#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sim/loader/line_table.h"
#include "sim/plugin/plugin.h"

namespace gfxsim::cli::debug {

struct Line {
  std::string file;
  unsigned number;

  friend auto operator<=>(const Line&, const Line&) = default;
};

/// An instruction at its place.
struct Spot {
  int64_t offset = 0;  // from the kernel's entry, like the next
  int64_t end = 0;
  const Line* line = nullptr;  // equal lines are one object
  std::optional<int64_t> branch_target;
  bool is_call = false;
};

/// The code that a launch may run: the kernel, and the functions that are no kernels.
class Code {
 public:
  Code(const sim::Dispatch& dispatch, const sim::LoweringContext& context);

  const sim::LoweringContext& context() const { return context_; }

  /// Any offset will do, since a wave can jump anywhere.
  const Spot& at(int64_t offset);
  const std::map<int64_t, Spot>& spots() const { return spots_; }

  std::string text_at(int64_t offset) const;
  std::string function_at(int64_t offset) const;
  std::optional<int64_t> offset_of(std::string_view symbol) const;

  /// That line in each file whose path ends in `file`, or else the next with code. An empty `file`
  /// is the kernel's own. Throws InputError if there is none.
  std::vector<const Line*> lines_from(std::string_view file, uint64_t number) const;

  /// The line's first instruction in each basic block. A compiler scatters the others among those
  /// of other lines.
  std::set<int64_t> starts_of(const Line& line) const;

  /// Throws InputError unless the code has source lines.
  void require_lines() const;

 private:
  void read_function(uint64_t address);

  const sim::CodeObject& object_;
  const sim::Kernel& kernel_;
  sim::LoweringContext context_;  // the launch's own is gone by the time that a fault is known
  sim::LineTable table_;
  std::set<Line> lines_;
  std::map<int64_t, Spot> spots_;
};

}  // namespace gfxsim::cli::debug
