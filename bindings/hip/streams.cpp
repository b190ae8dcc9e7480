#include "bindings/hip/streams.h"

#include <algorithm>
#include <thread>

#include "bindings/hip/captures.h"
#include "bindings/hip/gpu.h"
#include "bindings/hip/journal.h"

namespace gfxsim::hip {
namespace {

constexpr uint64_t kLegacyStream = 1;
constexpr uint64_t kPerThreadStream = 2;

/// How long a call stays with work that may be waiting for its caller.
constexpr std::chrono::milliseconds kPatience{50};

thread_local bool is_working = false;

bool all_reached(const std::vector<Marker>& markers) {
  return std::ranges::all_of(markers, [](const Marker& marker) {
    return !marker.stream || marker.stream->finished >= marker.count;
  });
}

}  // namespace

std::shared_ptr<Stream> Streams::at(Handle stream) {
  if (address_of(stream) <= kLegacyStream) return null_;
  if (address_of(stream) != kPerThreadStream) return handles.at(stream);
  thread_local Handle own = handles.add(std::make_shared<Stream>());
  return handles.at(own);
}

void Streams::submit(Handle stream, Work work) {
  the<Gpu>().require_no_fault();
  enqueue(at(stream), std::move(work));
}

Marker Streams::enqueue(const std::shared_ptr<Stream>& stream, Work work) {
  if (the<Captures>().take(*stream, work)) return {};
  if (work.kind == Work::Kind::kernel) ++the<Journal>().unfinished_launches();
  Lock lock(mutex_);
  add_implicit_waits(*stream, work.after);
  const bool was_idle = stream->finished == stream->submitted;
  const bool can_start = was_idle && all_reached(work.after);
  Marker done{stream, ++stream->submitted};
  if (was_idle) busy_.push_back(stream);

  if (can_start && !work.may_wait_for_host) {
    run_next(stream, work, lock);
    if (!stream->waiting.empty()) start_thread(stream);
    return done;
  }
  stream->waiting.push_back(std::move(work));
  if (was_idle) start_thread(stream);
  if (can_start) progress_.wait_for(lock, kPatience, [&] { return all_reached({done}); });
  return done;
}

// The null stream waits for every blocking stream, and they for it.
void Streams::add_implicit_waits(const Stream& stream, std::vector<Marker>& markers) const {
  for (const std::shared_ptr<Stream>& other : busy_) {
    const bool one_is_null = (&stream == null_.get()) != (other == null_);
    if (one_is_null && ((stream.flags | other->flags) & Stream::kNonBlocking) == 0) {
      markers.push_back({other, other->submitted});
    }
  }
}

void Streams::run_next(const std::shared_ptr<Stream>& stream, const Work& work, Lock& lock) {
  progress_.wait(lock, [&] { return all_reached(work.after); });
  lock.unlock();
  const bool was_working = std::exchange(is_working, true);
  try {
    if (work.run) work.run();
  } catch (...) {
    fail_later(work.function);
  }
  if (work.kind == Work::Kind::kernel) --the<Journal>().unfinished_launches();
  is_working = was_working;
  lock.lock();
  if (++stream->finished == stream->submitted) std::erase(busy_, stream);
  progress_.notify_all();
}

void Streams::start_thread(const std::shared_ptr<Stream>& stream) {
  [[maybe_unused]] static const int drains_at_exit = std::atexit([] {
    if (is_usable()) the<Streams>().finish();
  });
  std::thread([this, stream] {
    for (Lock lock(mutex_); !stream->waiting.empty(); stream->waiting.pop_front()) {
      run_next(stream, stream->waiting.front(), lock);
    }
  }).detach();
}

std::vector<Marker> Streams::end_of(Handle stream) {
  const std::shared_ptr<Stream> found = at(stream);
  the<Captures>().forbid_waiting(*found);
  const Lock lock(mutex_);
  std::vector<Marker> markers{{found, found->submitted}};
  if (found == null_) add_implicit_waits(*found, markers);
  return markers;
}

bool Streams::have_passed(const std::vector<Marker>& markers) {
  const Lock lock(mutex_);
  the<Gpu>().require_no_fault();
  return all_reached(markers);
}

void Streams::wait_for(const std::vector<Marker>& markers) {
  Lock lock(mutex_);
  if (is_working && !all_reached(markers)) {
    throw Failure{Error::illegal_state, "a stream's callback may not wait for the device"};
  }
  progress_.wait(lock, [&] { return all_reached(markers); });
  the<Gpu>().require_no_fault();
}

void Streams::synchronize(Handle stream) { wait_for(end_of(stream)); }

void Streams::drain() {
  if (is_working) return;
  Lock lock(mutex_);
  std::vector<Marker> markers;
  markers.reserve(busy_.size());
  for (const std::shared_ptr<Stream>& stream : busy_)
    markers.push_back({stream, stream->submitted});
  progress_.wait(lock, [&] { return all_reached(markers); });
}

void Streams::finish() {
  is_exiting_ = true;
  drain();
}

bool Streams::resume() {
  const Lock lock(mutex_, std::adopt_lock);
  return !busy_.empty();
}

void Streams::synchronize_all() {
  drain();
  the<Gpu>().require_no_fault();
}

void Streams::record(Handle event, Handle stream) {
  const std::shared_ptr<Event> found = events.at(event);
  const auto time = std::make_shared<Event::Clock::time_point>();
  const std::shared_ptr<Stream> queue = at(stream);
  Work work{.run = [time] { *time = Event::Clock::now(); }, .kind = Work::Kind::event};
  const Event::Record record{enqueue(queue, std::move(work)), the<Captures>().point_of(*queue),
                             time};
  const Lock lock(mutex_);
  found->record = record;
}

std::optional<Event::Record> Streams::last_record(Handle event) {
  const std::shared_ptr<Event> found = events.at(event);
  const Lock lock(mutex_);
  return found->record;
}

void Streams::wait_for_event(Handle stream, Handle event) {
  const std::shared_ptr<Stream> found = at(stream);
  const std::optional<Event::Record> record = last_record(event);
  if (!record) return;
  if (!record->capture)
    return submit(stream, {.kind = Work::Kind::event, .after = {record->marker}});
  if (found != null_) return the<Captures>().join(*found, *record->capture);
  the<Captures>().forbid_waiting(*record->capture);
}

}  // namespace gfxsim::hip
