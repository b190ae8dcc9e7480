#include "sim/checks/races/group_watch.h"

#include <algorithm>
#include <mutex>

#include "sim/checks/races/acquisition.h"
#include "sim/checks/races/report.h"
#include "sim/services/protocol.h"
#include "sim/state/align.h"

namespace gfxsim::sim::races {

GroupWatch::GroupWatch(Workgroup& group, Histories& histories, const Channels& channels,
                       const KernelDescriptor& kernel)
    : group_(group),
      histories_(histories),
      channels_(channels),
      strands_(group.waves.size()),
      awaited_(group.waves.size()),
      meetings_(1 + kernel.named_barriers),
      lds_(divide_up(group.lds.size(), kLineBytes)) {
  for (size_t i = 0; i < strands_.size(); ++i) {
    strands_[i].wave = i;
    strands_[i].shares_cache = !kernel.split_groups && !kernel.wgp_mode;
  }
}

void GroupWatch::start() {
  history_->workgroup_ids[group_.ordinal] = group_.id;
  for (Strand& strand : strands_) strand.start(group_.ordinal);
  std::ranges::fill(meetings_, GroupMeeting());
  for (Line& line : lds_) line.records.clear();
  to_acquire_.clear();
}

// Accesses

void GroupWatch::access(const Wave& wave, const MemorySite& site, const AccessEvent& event) {
  if (event.space == Space::scratch || (event.space == Space::lds && group_.waves.size() == 1))
    return;
  Strand& strand = strand_of(wave);
  const Kind kind = site.kinds.of(event.kind);
  const Accessor accessor{
      site.offset, kind,
      is_load(kind) ? Channel::none : Channels::of_write(event.access->counter_class, event.space)};
  if (site.kinds.acquires(kind)) acquire(strand, event, kind);
  if (kind == Kind::atomic_load) return;

  Judge judge(strand, accessor, event);
  event.space == Space::lds ? judge_lds(judge, event, kind) : judge_shared(judge, event, kind);
  if (judge.conflict()) report(wave, accessor, event, *judge.conflict(), *history_, channels_);
  if (!is_load(kind)) ++strand.now;
}

void GroupWatch::judge_lds(Judge& judge, const AccessEvent& event, Kind kind) {
  for_each_touch(event, [&](const Touch& touch) {
    if (touch.line >= lds_.size()) return;
    Line& line = lds_[touch.line];
    if (is_load(kind)) return judge.load(line, touch);
    if (is_update(kind)) return judge.update(line, touch);
    judge.store(line, touch, group_.lds.data() + touch.line * kLineBytes);
  });
}

void GroupWatch::judge_shared(Judge& judge, const AccessEvent& event, Kind kind) {
  const uint64_t first_line = first_line_of(event.space);
  for_each_touch(event, [&](const Touch& touch) {
    // Waves meet in the buffers behind printf, but adding a printf must not hide a race.
    if (belongs_to_runtime(touch.line * kLineBytes)) return;
    Line& line = history_->lines[first_line + touch.line];
    if (is_load(kind) && (touch.bytes & ~line.widely_read.load(std::memory_order_relaxed)) == 0)
      return;
    const std::scoped_lock lock(line);
    if (is_load(kind)) return judge.load(line, touch);
    if (is_update(kind)) return judge.update(line, touch);
    std::byte* const values = history_->stored[first_line + touch.line].data();
    judge.store(line, touch, values);
    copy_payload(event, touch, values);
  });
}

void GroupWatch::acquire(Strand& strand, const AccessEvent& event, Kind kind) {
  if (event.space == Space::lds) {
    Acquisition acquisition(strand, kind);
    for_each_touch(event, [&](const Touch& touch) {
      if (touch.line < lds_.size()) acquisition.read(lds_[touch.line], touch.bytes);
    });
    return acquisition.finish();
  }
  acquiring_ = kind;
  for_each_touch(event, [&](const Touch& touch) {
    to_acquire_.emplace_back(&history_->lines[first_line_of(event.space) + touch.line],
                             touch.bytes);
  });
  // So that this update stands for those before it, and their records can go.
  if (is_update(kind)) acquire_noted(strand);
}

void GroupWatch::finish_acquiring(const Wave& wave) {
  acquire_noted(strand_of(wave));
  to_acquire_.clear();
}

void GroupWatch::acquire_noted(Strand& strand) {
  Acquisition acquisition(strand, acquiring_);
  for (const auto& [line, bytes] : to_acquire_) {
    const std::scoped_lock lock(*line);
    acquisition.read(*line, bytes);
  }
  acquisition.finish();
}

// Barriers

const Barrier& GroupWatch::barrier_numbered(unsigned number) const {
  return number == 0 ? group_.barrier : group_.named_barriers[number - 1];
}

void GroupWatch::with_cluster(auto use) {
  if (group_.cluster == nullptr) return;
  GridMeeting& meeting = history_->clusters[group_.ordinal - group_.index_in_cluster];
  group_.cluster->with([&](const Barrier& barrier) {
    meeting.catch_up(barrier.completions());
    use(meeting);
  });
}

void GroupWatch::signal(const Wave& wave, unsigned barrier) {
  Strand& strand = strand_of(wave);
  meetings_[barrier].arrive(barrier_numbered(barrier), strand, strand.progress());
}

void GroupWatch::resume(const Wave& wave) {
  const unsigned barrier = awaited_[wave.index];
  meetings_[barrier].depart(barrier_numbered(barrier), strand_of(wave));
}

/// A barrier waits for a wave that will never signal it until that has ended.
void GroupWatch::end(const Wave& wave) {
  Strand& strand = strand_of(wave);
  const Progress all = Progress::complete(strand.now);
  meetings_[0].arrive(group_.barrier, strand, all);
  if (group_.barrier.members() != 1) return;
  with_cluster([&](GridMeeting& meeting) {
    for (Strand& ended : std::span(strands_).first(group_.waves.size()))
      meeting.arrive(ended, Progress::complete(ended.now));
  });
}

void GroupWatch::signal_cluster(const Wave& wave) {
  Strand& strand = strand_of(wave);
  with_cluster([&](GridMeeting& meeting) { meeting.arrive(strand, strand.progress()); });
}

void GroupWatch::leave_cluster_barrier(const Wave& wave) {
  with_cluster([&](const GridMeeting& meeting) { meeting.depart(strand_of(wave)); });
}

void GroupWatch::signal_grid(const Wave& wave) {
  const std::scoped_lock lock(history_->wave_sync_mutex);
  history_->wave_sync.arrive(strand_of(wave), strand_of(wave).progress());
  history_->wave_sync.end_phase();
}

void GroupWatch::leave_grid_barrier(const Wave& wave) {
  const std::scoped_lock lock(history_->wave_sync_mutex);
  history_->wave_sync.depart(strand_of(wave));
}

}  // namespace gfxsim::sim::races
