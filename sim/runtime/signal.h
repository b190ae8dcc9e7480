#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace gfxsim::sim {

/// A number that packets and the host wait for. Anyone may read it, and the Scheduler changes it.
class Signal {
 public:
  uint64_t id() const { return id_; }
  int64_t value() const { return value_; }

 private:
  friend class Scheduler;

  Signal(uint64_t id, int64_t value) : id_(id), value_(value) {}

  uint64_t id_;
  std::atomic<int64_t> value_;
};

/// Something to wait for. Without a signal it always holds.
struct Condition {
  enum class Relation : uint8_t { at_least, equal };

  std::shared_ptr<const Signal> signal;
  int64_t value = 0;
  Relation relation = Relation::at_least;

  bool holds() const {
    if (signal == nullptr) return true;
    return relation == Relation::equal ? signal->value() == value : signal->value() >= value;
  }
};

}  // namespace gfxsim::sim
