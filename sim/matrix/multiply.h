#pragma once

#include "sim/semantics/micro_op.h"

/// For each back end, the handler of a micro-op whose detail is a matrix::Product.
namespace gfxsim::sim {

namespace portable {
Handler product_handler;
}

#ifdef __x86_64__
namespace avx2 {
Handler product_handler;
}
#else
namespace avx2 = portable;
#endif

}  // namespace gfxsim::sim
