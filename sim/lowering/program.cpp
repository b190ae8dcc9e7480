#include "sim/lowering/program.h"

namespace gfxsim::sim {
namespace {

// A lowered instruction takes about 350 bytes, and three times that with every check.
constexpr size_t kFreeInstructions = 1 << 17;
constexpr size_t kCopiesOfCode = 4;
constexpr size_t kMostTransient = 64;

}  // namespace

bool Program::is_full() const {
  return instruction_count_ > kFreeInstructions + kCopiesOfCode * lines_.size() * kLineBytes / 4;
}

const std::shared_ptr<const Block>& Program::find_or_lower(const Key& key) {
  if (const auto found = blocks_.find(key); found != blocks_.end()) return found->second;
  const auto [address, mode, limit] = key;
  lines_.insert(address / kLineBytes);
  const bool is_transient = is_full();
  std::unique_ptr<Block> block = lower_block(context_, address, mode, limit, is_transient);
  for (uint64_t at = address; at <= block->steps.back().address; at += kLineBytes)
    lines_.insert(at / kLineBytes);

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
  if (!block->reached) {
    block->reached = true;
    approximate_.insert(block->approximate.begin(), block->approximate.end());
  }
  return block;
}

const Block* Program::block_at(uint64_t address, Mode mode) {
  if (context_.code_at(address).empty()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const Key key{address, mode, kLongestBlock};
  if (is_full() && !blocks_.contains(key)) return nullptr;
  const Block* block = find_or_lower(key).get();
  return block->is_transient ? nullptr : block;
}

bool Program::admit(Mode mode) {
  const std::scoped_lock lock(mutex_);
  if (modes_.size() < kMostModes) modes_.insert(mode);
  return modes_.contains(mode);
}

}  // namespace gfxsim::sim
