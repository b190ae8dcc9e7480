#include "sim/semantics/define.h"
#include "sim/semantics/vocabulary/transcendentals.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// The f32 forms flush denormals whatever MODE says.
#define TRANSCENDENTAL(name, function)                                                 \
  OP(v_##name##_f16, approximate) = [](F16 a) { return to_f16(function(to_f32(a))); }; \
  OP(v_##name##_f32, approximate) = [](F32 a) { return flush(function(flush(a))); }

TRANSCENDENTAL(rcp, reciprocal);
TRANSCENDENTAL(sqrt, sqrt);
TRANSCENDENTAL(rsq, reciprocal_sqrt);
TRANSCENDENTAL(exp, exp2);
TRANSCENDENTAL(log, log2);
OP(v_rcp_iflag_f32) = v_rcp_f32;

OP(v_sin_f16, approximate) = [](F16 a) { return to_f16(sin_turns(to_f32(a))); };
OP(v_cos_f16, approximate) = [](F16 a) { return to_f16(cos_turns(to_f32(a))); };
OP(v_sin_f32, approximate) = [](F32 a) { return sin_turns(a); };
OP(v_cos_f32, approximate) = [](F32 a) { return cos_turns(a); };

OP(v_rcp_f64, approximate) = [](F64 a) { return 1 / a; };
OP(v_sqrt_f64, approximate) = [](F64 a) { return sqrt(a); };
OP(v_rsq_f64, approximate) = [](F64 a) { return 1 / sqrt(a); };

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
