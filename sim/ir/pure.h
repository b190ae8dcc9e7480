#pragma once

#include <array>
#include <initializer_list>
#include <memory>
#include <span>

#include "sim/semantics/body.h"
#include "sim/state/mode.h"

namespace gfxsim::sim {

/// The slots of a body's parameters and results, in order.
class SlotList {
 public:
  SlotList() = default;
  SlotList(std::initializer_list<Slot> slots) {
    for (const Slot slot : slots) add(slot);
  }

  void add(Slot slot) { slots_.at(size_++) = slot; }

  /// An immediate takes the place of two slots.
  SlotList& add_immediate(uint32_t value) {
    add(static_cast<Slot>(value));
    add(static_cast<Slot>(value >> 16));
    return *this;
  }
  uint32_t immediate(unsigned i) const { return slots_[i] | uint32_t{slots_[i + 1]} << 16; }

  unsigned size() const { return size_; }
  Slot& operator[](unsigned i) { return slots_[i]; }
  Slot operator[](unsigned i) const { return slots_[i]; }
  const Slot* begin() const { return slots_.data(); }
  const Slot* end() const { return begin() + size_; }

 private:
  std::array<Slot, MicroOp::kMaxSlots> slots_{};
  unsigned size_ = 0;
};

namespace ir {

/// A constant for each lane.
using LaneTable = std::array<uint32_t, 64>;

/// Applies a body, once or in each active lane.
struct Pure {
  const Body* body;
  SlotList slots;
  Rounding rounding = Rounding::nearest_even;
  std::shared_ptr<const LaneTable> table;  // if the body takes one

  /// These call `visit(port, slot)` for each word that is in the frame.
  void for_each_input(auto visit) const { for_each_word(body->inputs, 0, visit); }
  void for_each_output(auto visit) const {
    for_each_word(body->outputs, slot_count(body->inputs), visit);
  }

 private:
  void for_each_word(std::span<const Port> ports, unsigned i, auto visit) const {
    for (const Port& port : ports) {
      for (unsigned word = 0; word < port.slots(); ++word, ++i) {
        if (port.kind != Port::Kind::immediate) visit(port, slots[i]);
      }
    }
  }
};

}  // namespace ir
}  // namespace gfxsim::sim
