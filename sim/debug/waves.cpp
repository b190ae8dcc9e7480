#include "sim/debug/waves.h"

#include "sim/interp/block.h"
#include "sim/state/align.h"

namespace gfxsim::sim::debug {

TrackedGroup::TrackedGroup(const Workgroup& live)
    : id(live.id), lds(live.lds), scratch_bytes_per_lane(live.scratch_bytes) {
  for (const Wave& wave : live.waves) waves.push_back({{id, wave.index}, this, &wave});
}

void TrackedGroup::locate_waves(Code& code, const TrackedWave* running) {
  if (is_snapshot()) return;
  for (TrackedWave& wave : waves) {
    if (&wave == running) continue;
    wave.executed = wave.state->issued.instructions;
    if (!wave.has_ended())
      wave.site =
          &code.at(static_cast<int64_t>(wave.state->block->code.address - code.context().entry));
  }
}

void TrackedGroup::snapshot(const FrameLayout& layout) {
  lds_copy_.assign(lds.begin(), lds.end());
  lds = lds_copy_;
  const size_t wave_scratch_bytes = align_up(scratch_bytes_per_lane, 4) * layout.lanes();
  copies_.reserve(waves.size());
  for (TrackedWave& wave : waves) {
    const Wave& live = *wave.state;
    WaveCopy& copy =
        copies_.emplace_back(WaveCopy{live,
                                      {live.frame, live.frame + layout.words()},
                                      {live.scratch, live.scratch + wave_scratch_bytes}});
    copy.state.frame = copy.frame.data();
    copy.state.scratch = copy.scratch.data();
    wave.state = &copy.state;
  }
}

}  // namespace gfxsim::sim::debug
