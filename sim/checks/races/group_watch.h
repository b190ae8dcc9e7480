#pragma once

#include <vector>

#include "sim/checks/races/history.h"
#include "sim/checks/races/judge.h"
#include "sim/checks/races/kinds.h"
#include "sim/state/workgroup.h"

namespace gfxsim::sim::races {

/// What lowering knows of a memory instruction.
struct MemorySite {
  int32_t offset;
  Kinds kinds;
};

/// The clocks of one workgroup's waves, and the history of its LDS.
class GroupWatch : public Watch {
 public:
  GroupWatch(Workgroup& group, Histories& histories, const Channels& channels,
             const KernelDescriptor& kernel);

  void begin_launch(uint64_t id) override { history_ = &histories_.of(id); }
  void start() override;
  void resume(const Wave& wave) override;
  void end(const Wave& wave) override;

  Strand& strand_of(const Wave& wave) { return strands_[wave.index]; }

  /// Just before the access.
  void access(const Wave& wave, const MemorySite& site, const AccessEvent& event);

  /// Just after it, for another thread may have released in between.
  void finish_acquiring(const Wave& wave);

  // A barrier's number is 0 for the workgroup's own.
  void signal(const Wave& wave, unsigned barrier);
  void await(const Wave& wave, unsigned barrier) { awaited_[wave.index] = barrier; }

  void signal_cluster(const Wave& wave);
  void leave_cluster_barrier(const Wave& wave);
  void signal_grid(const Wave& wave);
  void leave_grid_barrier(const Wave& wave);

 private:
  void judge_lds(Judge& judge, const AccessEvent& event, Kind kind);
  void judge_shared(Judge& judge, const AccessEvent& event, Kind kind);
  void acquire(Strand& strand, const AccessEvent& event, Kind kind);
  void acquire_noted(Strand& strand);

  const Barrier& barrier_numbered(unsigned number) const;
  void with_cluster(auto use);

  const Workgroup& group_;
  Histories& histories_;
  const Channels& channels_;
  History* history_ = nullptr;  // of the launch that it is in
  std::vector<Strand> strands_;
  std::vector<unsigned> awaited_;  // by each wave
  std::vector<GroupMeeting> meetings_;
  std::vector<Line> lds_;

  std::vector<std::pair<Line*, Bytes>> to_acquire_;  // of the running instruction, outside LDS
  Kind acquiring_ = Kind::atomic_load;
};

}  // namespace gfxsim::sim::races
