#include "sim/interp/run_wave.h"

#include <utility>

#include <fmt/format.h>

#include "sim/jit/compiler.h"

namespace gfxsim::sim {
namespace {

/// As much of the wave's block as the limit leaves room for.
[[gnu::cold]] const Block& block_within_limit(Program& program, Wave& wave, uint64_t limit) {
  const uint64_t left = limit - wave.issued.instructions;
  if (left != 0) return *program.block_at(wave.block->address, wave.mode, left);
  wave.pc = wave.block->address;
  throw WaveFault{FaultKind::instruction_limit,
                  fmt::format("a wave has not ended after {} instructions", limit)};
}

[[gnu::cold]] const Block* link(Program& program, Wave& wave, const Exit& exit) {
  const uint64_t target = exit.kind == Exit::Kind::computed ? wave.pc : exit.target;
  const Block* next = program.block_at(target, wave.mode);
  if (next == nullptr) {
    wave.pc = wave.block->steps[exit.issued.instructions - 1].address;
    throw WaveFault{
        FaultKind::address,
        fmt::format("the next instruction would be at {:#x}, where there is no code", target)};
  }
  exit.next.store(next, std::memory_order_release);
  return next;
}

const Exit& run_block(Wave& wave, const Block& block) {
  try {
    const Exit* exit = block.entry(wave, block.ops.data());
    if (exit == nullptr) [[unlikely]] {
      rethrow_from_compiled_code();
    }
    return *exit;
  } catch (const WaveFault&) {
    const Block::Step& step = block.step_of(wave.executing);
    wave.pc = step.address;
    wave.issued += step.before;
    throw;
  }
}

}  // namespace

void run_wave(Program& program, Wave& wave, uint64_t max_instructions) {
  do {
    if (wave.issued.instructions + wave.block->instruction_count > max_instructions) [[unlikely]] {
      wave.block = &block_within_limit(program, wave, max_instructions);
    }
    const Exit& exit = run_block(wave, *wave.block);
    wave.issued += exit.issued;
    wave.slice -= static_cast<int64_t>(exit.issued.instructions);

    const Block* next = exit.next.load(std::memory_order_acquire);
    if (exit.kind != Exit::Kind::jump) [[unlikely]] {
      if (exit.kind == Exit::Kind::end) {
        wave.state = Wave::State::ended;
        return;
      }
      if (exit.kind == Exit::Kind::barrier) {
        wave.state = Wave::State::at_barrier;
      } else if (next != nullptr && (next->address != wave.pc || next->mode != wave.mode)) {
        next = nullptr;
      }
    }
    wave.block = next != nullptr ? next : link(program, wave, exit);
  } while (wave.slice > 0 && wave.state == Wave::State::ready);
}

}  // namespace gfxsim::sim
