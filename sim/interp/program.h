#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "sim/lowering/lower.h"

namespace gfxsim::sim {

class Compiler;

/// A kernel's code, lowered when a wave first reaches it. All threads share it.
class Program {
 public:
  Program(const LoweringContext& context, bool compile);
  ~Program();

  const LoweringContext& context() const { return context_; }

  /// Null if `address` is not an address of code.
  const Block* block_at(uint64_t address, Mode mode, unsigned limit = kLongestBlock);

 private:
  LoweringContext context_;
  std::unique_ptr<Compiler> compiler_;
  std::mutex mutex_;
  std::map<std::tuple<uint64_t, Mode, unsigned>, std::unique_ptr<Block>> blocks_;
};

}  // namespace gfxsim::sim
