#include "sim/interp/program.h"

#include "sim/jit/compiler.h"

namespace gfxsim::sim {

Program::Program(const LoweringContext& context, bool compile)
    : context_(context),
      compiler_(compile ? std::make_unique<Compiler>(context.layout) : nullptr) {}

Program::~Program() = default;

const Block* Program::block_at(uint64_t address, Mode mode, unsigned limit) {
  if (context_.code_at(address).empty()) return nullptr;
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Block>& block = blocks_[{address, mode, limit}];
  if (block == nullptr) {
    block = lower_block(context_, address, mode, limit);
    if (compiler_ != nullptr) block->entry = compiler_->compile(*block);
  }
  return block.get();
}

}  // namespace gfxsim::sim
