#include "sim/lowering/rule.h"
#include "sim/state/workgroup.h"

namespace gfxsim::sim {
namespace {

void require_workgroup_barrier(Builder& b) {
  const decoder::Operand barrier = b.instruction().source(0);
  if (barrier.kind == decoder::OperandKind::special || static_cast<int16_t>(barrier.value) != -1) {
    b.unsupported("barriers other than the workgroup's");
  }
}

void signal(Builder& b) {
  b.call([](Wave& wave) { wave.group->barrier.signal(); });
}

void wait(Builder& b) { b.leave(Exit::Kind::barrier, b.next_address()); }

RULE(s_barrier) = [](Builder& b) {
  signal(b);
  wait(b);
};

RULE(s_barrier_signal) = [](Builder& b) {
  require_workgroup_barrier(b);
  signal(b);
};

RULE(s_barrier_signal_isfirst) = [](Builder& b) {
  require_workgroup_barrier(b);
  b.call([](Wave& wave) {
    // A lone wave has no barrier, so SCC survives.
    const Workgroup& group = *wave.group;
    if (group.waves.size() > 1) wave.frame[slot::kScc] = group.barrier.signals() == 0 ? ~0U : 0;
  });
  signal(b);
};

RULE(s_barrier_wait) = [](Builder& b) {
  require_workgroup_barrier(b);
  wait(b);
};

}  // namespace
}  // namespace gfxsim::sim
