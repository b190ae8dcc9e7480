#include "sim/runtime/program.h"

#include "sim/lowering/lower.h"

namespace gfxsim::sim {
namespace {

// A lowered instruction takes about 600 bytes, and four times that with every check.
constexpr size_t kFreeInstructions = 1 << 16;
constexpr size_t kCopiesOfCode = 4;
constexpr size_t kMostTransient = 64;

}  // namespace

bool Program::is_full() const {
  return instruction_count_ > kFreeInstructions + kCopiesOfCode * lines_.size() * kLineBytes / 4;
}

void Program::note_writes(const ir::Block& code) {
  const unsigned lanes = context_.layout.lanes();
  ir::Effects effects;
  for (const ir::Op& op : code.ops) add_effects(op, lanes, effects);
  unsigned end = written_end();
  for (const ir::Use& write : effects.writes) {
    if (write.is_rows()) end = std::max(end, write.first + write.count * lanes);
  }
  written_end_.store(end, std::memory_order_relaxed);
}

const std::shared_ptr<const Block>& Program::find_or_lower(const Key& key) {
  if (const auto found = blocks_.find(key); found != blocks_.end()) return found->second;
  const auto [address, mode, limit] = key;
  lines_.insert(address / kLineBytes);
  const bool is_transient = is_full();
  ir::Block code = lower_block(context_, address, mode, limit);
  code.is_transient = is_transient;
  note_writes(code);
  add_probes(code, context_, observers_);
  for (uint64_t at = address; at <= code.steps.back().address; at += kLineBytes)
    lines_.insert(at / kLineBytes);
  auto block = std::make_shared<const Block>(std::move(code), context_.backend);

  if (is_transient) {
    transient_.push_back(key);
  } else {
    instruction_count_ += block->instruction_count;
  }
  if (transient_.size() > kMostTransient) {
    blocks_.erase(transient_.front());
    transient_.pop_front();
  }
  return blocks_.emplace(key, std::move(block)).first->second;
}

std::shared_ptr<const Block> Program::reach(uint64_t address, Mode mode, unsigned limit) {
  if (context_.code_at(address).empty()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const Block>& block = find_or_lower({address, mode, limit});
  if (!std::exchange(block->is_reached, true))
    approximate_.insert(block->code.approximate.begin(), block->code.approximate.end());
  return block;
}

const ir::Block* Program::look_ahead(uint64_t address, Mode mode, int64_t& budget) {
  if (context_.code_at(address).empty()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const Key key{address, mode, ir::kLongestBlock};
  const bool is_new = !blocks_.contains(key);
  if (is_new && (budget <= 0 || is_full())) return nullptr;
  const ir::Block& code = find_or_lower(key)->code;
  if (is_new) budget -= std::ssize(code.steps);
  return code.is_transient ? nullptr : &code;
}

bool Program::admit(Mode mode) {
  const std::scoped_lock lock(mutex_);
  if (modes_.size() < kMostModes) modes_.insert(mode);
  return modes_.contains(mode);
}

}  // namespace gfxsim::sim
