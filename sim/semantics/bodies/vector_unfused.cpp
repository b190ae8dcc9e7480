#include "sim/semantics/define.h"

namespace gfxsim::sim::GFXSIM_BACKEND {
namespace {

// The multiply-adds that came before FMA. They round the product, and know no denormals.

template <class F>
constexpr auto kMad = [](F a, F b, F c) { return flush(flush(flush(a) * flush(b)) + flush(c)); };

OP(v_mad_f32, flushes_denormals) = kMad<F32>;
OP(v_mac_f32) = v_mad_f32;
OP(v_madak_f32) = v_mad_f32;
OP(v_madmk_f32) = v_mad_f32;

OP(v_mad_legacy_f16, flushes_denormals) = kMad<F16>;
OP(v_mad_f16, keeps_other_half) = v_mad_legacy_f16;
OP(v_mac_f16) = v_mad_f16;
OP(v_madak_f16) = v_mad_f16;
OP(v_madmk_f16) = v_mad_f16;

OP(v_mad_mix_f32) = v_mad_f32;
OP(v_mad_mixlo_f16, flushes_denormals, keeps_other_half) = [](F32 a, F32 b, F32 c) {
  return flush(to_f16(kMad<F32>(a, b, c)));
};
OP(v_mad_mixhi_f16, writes_high_half) = v_mad_mixlo_f16;

// Here `legacy` means Direct3D 9's rule: zero times anything is zero.
OP(v_mad_legacy_f32, flushes_denormals) = [](F32 a, F32 b, F32 c) {
  return select(exponent(a) == 0 || exponent(b) == 0, flush(c), kMad<F32>(a, b, c));
};
OP(v_mac_legacy_f32) = v_mad_legacy_f32;

}  // namespace
}  // namespace gfxsim::sim::GFXSIM_BACKEND
