#pragma once

#include <cstdio>
#include <deque>
#include <memory>
#include <vector>

#include "sim/trace/blocks.h"
#include "sim/trace/records.h"

namespace gfxsim::sim::trace {

/// Waves take turns, but a trace has one whole wave after another. This holds back the records of
/// those that are early: in memory up to a bound, and beyond it in a temporary file.
class WaveOrder {
 public:
  /// Holds one wave's records until it is that wave's turn to be written.
  class Queue {
   public:
    explicit Queue(const WaveId& wave) : records(wave) {}

    RecordWriter records;

   private:
    friend class WaveOrder;

    std::vector<std::pair<uint64_t, size_t>> spilled_;  // the offset and size of each block
    // `held_` includes this many bytes of `records`.
    size_t counted_ = 0;
    bool has_ended_ = false;
  };

  /// `sink` gets whole blocks.
  explicit WaveOrder(Sink sink) : sink_(std::move(sink)) {}

  /// Waves must be added in the order of their ranks. The queue lasts until `end`.
  Queue& add(const WaveId& wave) { return queues_.emplace_back(wave); }

  /// This must be called after each whole record.
  void note_growth(Queue& queue);

  void end(Queue& queue);

  /// Ends every wave, and gives the sink all that is left.
  void finish();

 private:
  void seal(Queue& queue);
  void copy_spilled(Queue& queue);
  void take_rest(Queue& queue);
  void flush();

  Sink sink_;
  BlockPacker packer_;
  std::deque<Queue> queues_;  // It is the first one's turn.
  std::string open_;          // These records are in order, but do not fill a block yet.
  size_t held_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> spill_{nullptr, std::fclose};
  uint64_t spill_end_ = 0;
  size_t spilled_blocks_ = 0;
};

}  // namespace gfxsim::sim::trace
