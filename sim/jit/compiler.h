#pragma once

#include <memory>

#include "sim/lowering/block.h"

namespace gfxsim::sim {

/// Turns blocks into AVX2 code from the recordings of their bodies. The code calls the
/// interpreter's handler for any other micro-op.
class Compiler {
 public:
  explicit Compiler(FrameLayout layout);
  ~Compiler();

  /// A replacement for the block's `entry`, which lives as long as the compiler.
  Handler* compile(const Block& block);

 private:
  struct Runtime;

  FrameLayout layout_;
  std::unique_ptr<Runtime> runtime_;
};

/// Whether compiled code does this micro-op itself.
bool compiles_inline(const MicroOp& op, const Body* body);

/// No exception can pass through compiled code, so it returns null instead, and then this throws.
[[noreturn]] void rethrow_from_compiled_code();

}  // namespace gfxsim::sim
