#include "cli/debug/group.h"

#include "sim/interp/block.h"
#include "sim/state/align.h"

namespace gfxsim::cli::debug {

Group::Group(const sim::Workgroup& live)
    : id(live.id), lds(live.lds), scratch_bytes(live.scratch_bytes) {
  for (const sim::Wave& wave : live.waves) waves.push_back({{id, wave.index}, this, &wave});
}

void Group::locate_waves(Code& code, const Track* running) {
  if (is_preserved()) return;
  for (Track& wave : waves) {
    if (&wave == running) continue;
    wave.executed = wave.state->issued.instructions;
    if (!wave.has_ended())
      wave.spot =
          &code.at(static_cast<int64_t>(wave.state->block->code.address - code.context().entry));
  }
}

void Group::preserve(const sim::FrameLayout& layout) {
  lds_copy_.assign(lds.begin(), lds.end());
  lds = lds_copy_;
  const size_t wave_scratch_bytes = sim::align_up(scratch_bytes, 4) * layout.lanes();
  copies_.reserve(waves.size());
  for (Track& wave : waves) {
    const sim::Wave& live = *wave.state;
    WaveCopy& copy =
        copies_.emplace_back(WaveCopy{live,
                                      {live.frame, live.frame + layout.words()},
                                      {live.scratch, live.scratch + wave_scratch_bytes}});
    copy.state.frame = copy.frame.data();
    copy.state.scratch = copy.scratch.data();
    wave.state = &copy.state;
  }
}

}  // namespace gfxsim::cli::debug
