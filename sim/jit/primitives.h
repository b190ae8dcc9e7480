#pragma once

#include <cstdint>
#include <span>

#include <asmjit/x86.h>

#include "sim/semantics/backend/primitive.h"

namespace gfxsim::sim::jit {

/// Eight lanes of a Word, or of a Wide, in the order that avx2.h gives it.
struct Value {
  asmjit::x86::Ymm first;
  asmjit::x86::Ymm second;

  bool is_wide() const { return second.isValid(); }
};

asmjit::x86::Ymm emit_splat(asmjit::x86::Compiler& cc, uint32_t bits);

/// Any primitive that depends only on its sources.
Value emit_primitive(asmjit::x86::Compiler& cc, Primitive primitive,
                     std::span<const Value> sources);

}  // namespace gfxsim::sim::jit
