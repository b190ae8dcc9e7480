#include <bit>

#include "sim/lowering/rule.h"
#include "sim/lowering/subword.h"

namespace gfxsim::sim {
namespace {

// The branches that manage EXEC themselves. Compilers do not use them.

// Up to GFX9, a stack of the paths not yet taken lies in s0 to s31, and MODE has its depth.

constexpr Subword kDepth{Mode::kForkDepthShift, 3};

/// `reads` choose where the wave goes.
void steer(Builder& b, std::vector<ir::Use> reads, ir::Callback callback) {
  constexpr ir::Use kStack = ir::scalars(slot::kSgprs, 32);
  for (ir::Use& read : reads) read = read.as(ir::Purpose::branch);
  reads.insert(reads.end(), {kStack, ir::kExec});
  b.call({std::move(reads), {kStack.partly(), ir::kExec.partly()}}, std::move(callback));
  b.leave(ir::Exit::Kind::computed);
}

/// The path with fewer lanes goes first, which bounds the depth.
void fork(Wave& wave, uint64_t condition, uint64_t taken, uint64_t not_taken) {
  const uint64_t passing = wave.exec() & condition;
  const uint64_t failing = wave.exec() & ~condition;
  if (passing == 0 || failing == 0) {
    wave.pc = failing == 0 ? taken : not_taken;
    return;
  }
  const bool fails_first = std::popcount(failing) < std::popcount(passing);
  const unsigned depth = kDepth.get(wave.mode.bits);
  wave.set_pair(4 * depth, fails_first ? passing : failing);
  wave.set_pair(4 * depth + 2, fails_first ? taken : not_taken);
  kDepth.set(wave.mode.bits, depth + 1);
  wave.set_pair(slot::kExec, fails_first ? failing : passing);
  wave.pc = fails_first ? not_taken : taken;
}

RULE(s_cbranch_i_fork) = [](Builder& b) {
  const Slot condition = b.scalar_pair(b.instruction().source(0));
  steer(b, {ir::scalars(condition, 2)},
        [=, taken = b.branch_target(), next = b.next_address()](Wave& wave) {
          fork(wave, wave.pair(condition), taken, next);
        });
};

RULE(s_cbranch_g_fork) = [](Builder& b) {
  const Slot condition = b.scalar_pair(b.instruction().source(0));
  const Slot taken = b.scalar_pair(b.instruction().source(1));
  steer(b, {ir::scalars(condition, 2), ir::scalars(taken, 2)},
        [=, next = b.next_address()](Wave& wave) {
          fork(wave, wave.pair(condition), wave.pair(taken), next);
        });
};

RULE(s_cbranch_join) = [](Builder& b) {
  const Slot saved = b.scalar(b.instruction().source(0));
  steer(b, {ir::scalars(saved)}, [=, next = b.next_address()](Wave& wave) {
    wave.pc = next;
    if (kDepth.get(wave.mode.bits) == wave.frame[saved]) return;
    kDepth.set(wave.mode.bits, kDepth.get(wave.mode.bits) - 1);
    const unsigned depth = kDepth.get(wave.mode.bits);
    wave.set_pair(slot::kExec, wave.pair(4 * depth));
    wave.pc = wave.pair(4 * depth + 2);
  });
};

// A subvector loop runs once for each half of a wave64, with the other half of EXEC set aside.

/// `step` takes EXEC's halves and the register that they go to, and says whether to branch.
void subvector_branch(Builder& b, bool (*step)(uint32_t& low, uint32_t& high, uint32_t& aside)) {
  const Slot taken = b.new_scalar();
  const Slot aside = b.scalar_destination(b.instruction().result(0));
  const ir::Effects effects{{ir::kExec, ir::scalars(aside)},
                            {ir::kExec, ir::scalars(aside), ir::scalars(taken)}};
  b.call(effects, [=](Wave& wave) {
    wave.frame[taken] =
        step(wave.frame[slot::kExec], wave.frame[slot::kExec + 1], wave.frame[aside]);
  });
  b.jump_if(false, taken, taken, b.branch_target());
}

RULE(s_subvector_loop_begin) = [](Builder& b) {
  subvector_branch(b, [](uint32_t& low, uint32_t& high, uint32_t& aside) {
    if (low == 0 && high == 0) return true;
    aside = low == 0 ? 0 : std::exchange(high, 0);
    return false;
  });
};

RULE(s_subvector_loop_end) = [](Builder& b) {
  subvector_branch(b, [](uint32_t& low, uint32_t& high, uint32_t& aside) {
    if (high != 0) low = aside;
    if (high != 0 || aside == 0) return false;
    high = std::exchange(aside, std::exchange(low, 0));
    return true;
  });
};

}  // namespace
}  // namespace gfxsim::sim
