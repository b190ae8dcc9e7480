#include "sim/trace/wave_order.h"

#include <cstdlib>

#include <fcntl.h>
#include <unistd.h>

namespace gfxsim::sim::trace {
namespace {

constexpr size_t kBlockBytes = 256 << 10;
constexpr size_t kMaxHeldBytes = 24 << 20;

/// Unlike std::tmpfile, this obeys TMPDIR, which matters since the file may take gigabytes. Returns
/// null on failure.
FILE* open_spill_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string name = folder != nullptr && *folder != '\0' ? folder : P_tmpdir;
  name += "/gfxsim-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(name.c_str());
  return fdopen(descriptor, "w+");
}

}  // namespace

void WaveOrder::note_growth(Queue& queue) {
  held_ += queue.records.size() - std::exchange(queue.counted_, queue.records.size());
  if (queue.counted_ >= kBlockBytes) seal(queue);
  if (held_ < kMaxHeldBytes) return;
  for (Queue& each : queues_) {
    // A queue whose size has changed is in the middle of a record.
    if (each.records.size() == each.counted_) seal(each);
  }
}

void WaveOrder::seal(Queue& queue) {
  if (&queue == &queues_.front()) return take_rest(queue);
  if (queue.records.size() == 0) return;
  held_ -= std::exchange(queue.counted_, 0);
  const std::string_view block = packer_.pack(BlockKind::records, queue.records.take());
  if (spill_ == nullptr) spill_.reset(open_spill_file());
  if (spill_ == nullptr || pwrite(fileno(spill_.get()), block.data(), block.size(),
                                  static_cast<off_t>(spill_end_)) != std::ssize(block)) {
    throw_system_error("cannot hold a part of the trace in a temporary file");
  }
  queue.spilled_.emplace_back(spill_end_, block.size());
  spill_end_ += block.size();
  ++spilled_blocks_;
}

void WaveOrder::copy_spilled(Queue& queue) {
  if (queue.spilled_.empty()) return;
  flush();
  std::string block;
  for (const auto& [offset, size] : std::exchange(queue.spilled_, {})) {
    block.resize(size);
    if (pread(fileno(spill_.get()), block.data(), size, static_cast<off_t>(offset)) !=
        std::ssize(block))
      throw_system_error("cannot read a part of the trace back from a temporary file");
    sink_(block);
    if (--spilled_blocks_ == 0) spill_end_ = 0;
  }
}

void WaveOrder::take_rest(Queue& queue) {
  held_ -= std::exchange(queue.counted_, 0);
  open_ += queue.records.take();
  if (open_.size() >= kBlockBytes) flush();
}

void WaveOrder::flush() {
  if (!open_.empty()) sink_(packer_.pack(BlockKind::records, open_));
  open_.clear();
}

void WaveOrder::end(Queue& queue) {
  queue.has_ended_ = true;
  while (!queues_.empty() && queues_.front().has_ended_) {
    take_rest(queues_.front());
    queues_.pop_front();
    if (!queues_.empty()) copy_spilled(queues_.front());
  }
}

void WaveOrder::finish() {
  while (!queues_.empty()) end(queues_.front());
  flush();
}

}  // namespace gfxsim::sim::trace
