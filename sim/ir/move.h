#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "sim/ir/use.h"
#include "sim/state/subword.h"
#include "sim/state/wave.h"

/// Operations that only move bits, between lanes or registers in ways that no body can.
namespace gfxsim::sim::ir {

/// Fills all of the rows `to` with bits of the rows `from`, or zeros, unless no lane is active.
struct Rearrangement {
  Use from;
  Use to;
  std::function<void(const Wave&, const uint32_t* from, uint32_t* to)> arrange;
  std::vector<Use> controls;  // what else `arrange` depends on

  void operator()(Wave& wave) const {
    if (wave.exec() != 0) arrange(wave, wave.frame + from.first, wave.frame + to.first);
  }
};

/// A register, moved on by a field of M0.
struct Relative {
  Slot first;
  unsigned stride = 0;
  unsigned room = 0;  // how far it may move
  Subword distance{};

  bool is_fixed() const { return distance.width == 0; }

  std::optional<Slot> in(const Wave& wave) const {
    const uint32_t moved = distance.get(wave.frame[slot::kM0]);
    if (moved > room) return std::nullopt;
    return first + moved * stride;
  }
};

/// As on the hardware, a source that is out of range is register 0, and such a destination is not
/// written.
struct RelativeMove {
  Relative from;
  Relative to;
  Slot register_0;
  unsigned words = 1;  // of a scalar

  bool is_vector() const { return register_0 >= slot::kRows; }

  /// Calls `copy(source, destination)` for each word that moves.
  void for_each_word(const Wave& wave, auto copy) const {
    const Slot source = from.in(wave).value_or(register_0);
    const std::optional<Slot> result = to.in(wave);
    if (!result) return;
    const auto copy_word = [&](unsigned i) { copy(Slot(source + i), Slot(*result + i)); };
    if (is_vector()) return for_each_lane(wave.exec(), copy_word);
    for (unsigned i = 0; i < words; ++i) copy_word(source < *result ? words - 1 - i : i);
  }

  void operator()(Wave& wave) const {
    for_each_word(wave, [&](Slot source, Slot result) { wave.frame[result] = wave.frame[source]; });
  }
};

/// A scalar goes to one lane of a row, whatever EXEC is.
struct LaneWrite {
  Slot value;
  Slot lane;
  Slot row;

  Slot destination(const Wave& wave) const { return row + (wave.frame[lane] & (wave.lanes() - 1)); }
  void operator()(Wave& wave) const { wave.frame[destination(wave)] = wave.frame[value]; }
};

/// A scalar goes to every lane of a row, whatever EXEC is.
struct Spread {
  Slot value;
  Slot row;

  void operator()(Wave& wave) const {
    std::fill_n(wave.frame + row, wave.lanes(), wave.frame[value]);
  }
};

using Move = std::variant<Rearrangement, RelativeMove, LaneWrite, Spread>;

}  // namespace gfxsim::sim::ir
