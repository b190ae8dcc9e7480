#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "bindings/hip/call.h"

namespace gfxsim::hip {

struct Stream;

/// A point in a stream: so many pieces of its work.
struct Marker {
  std::shared_ptr<Stream> stream;
  uint64_t count = 0;
};

struct Work {
  enum class Kind : uint8_t { other, kernel, event };

  std::function<void()> run;
  bool may_wait_for_host = false;
  Kind kind = Kind::other;
  std::vector<Marker> after;
  const char* function = current_function;
};

/// A point in a capture: the pieces of its graph that come just before.
struct CapturePoint {
  uint64_t capture;
  std::set<size_t> nodes;
};

struct Stream {
  static constexpr unsigned kNonBlocking = 1;

  unsigned flags = 0;
  int priority = 0;
  uint64_t id = address_of(new_handle());

  // These belong to `Streams`.
  std::deque<Work> waiting;
  uint64_t submitted = 0;
  uint64_t finished = 0;
};

struct Event {
  using Clock = std::chrono::steady_clock;

  /// One call of hipEventRecord.
  struct Record {
    Marker marker;
    std::optional<CapturePoint> capture;
    std::shared_ptr<Clock::time_point> time;  // valid once the marker is reached
  };

  unsigned flags = 0;
  std::optional<Record> record;  // belongs to `Streams`
};

/// Orders work. Most of it runs at once on the thread that submits it, which is fast and
/// repeatable. A stream has a thread only while it holds work that waits for something.
class Streams {
 public:
  Handles<Stream> handles;
  Handles<Event> events;

  /// Takes the handles of the default streams too.
  std::shared_ptr<Stream> at(Handle stream);
  bool is_null(Handle stream) { return at(stream) == null_; }

  /// These three throw the error of an earlier fault.
  void submit(Handle stream, Work work);
  void synchronize(Handle stream);
  void synchronize_all();

  /// Waits for all work, unless this thread is doing some of it.
  void drain();

  /// The same when the program ends.
  void finish();

  /// Holds all streams still across a fork. `resume` says whether any has unfinished work.
  void pause() { mutex_.lock(); }
  bool resume();

  /// Whether the program has ended, and so will signal nothing more.
  bool is_exiting() const { return is_exiting_; }

  /// Where work that was submitted to the stream now would start.
  std::vector<Marker> end_of(Handle stream);
  bool have_passed(const std::vector<Marker>& markers);
  void wait_for(const std::vector<Marker>& markers);

  void record(Handle event, Handle stream);
  std::optional<Event::Record> last_record(Handle event);
  void wait_for_event(Handle stream, Handle event);

 private:
  using Lock = std::unique_lock<std::mutex>;

  Marker enqueue(const std::shared_ptr<Stream>& stream, Work work);
  void add_implicit_waits(const Stream& stream, std::vector<Marker>& markers) const;
  void run_next(const std::shared_ptr<Stream>& stream, const Work& work, Lock& lock);
  void start_thread(const std::shared_ptr<Stream>& stream);

  std::atomic<bool> is_exiting_ = false;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::shared_ptr<Stream> null_ = std::make_shared<Stream>();
  std::vector<std::shared_ptr<Stream>> busy_;
};

}  // namespace gfxsim::hip
