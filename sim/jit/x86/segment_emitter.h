#pragma once

#include <cstdint>
#include <vector>

#include "sim/jit/segment.h"
#include "sim/jit/undo.h"
#include "sim/jit/x86/host.h"

namespace gfxsim::sim::jit {

struct EmittedSegment {
  std::vector<asmjit::Label> failures;  // for each AccessGroup, not yet bound
  Undo undo;
};

EmittedSegment emit_segment(Code& code, const Segment& segment, unsigned lanes, uint32_t lds_bytes);

}  // namespace gfxsim::sim::jit
