#include "sim/jit/x86/vector_instructions.h"

#include <algorithm>
#include <stdexcept>

namespace gfxsim::sim::jit {

const VectorInstruction& vector_instruction(Op op) {
  using namespace asmjit::x86::Inst;
  using enum VectorInstruction::Form;
  static constexpr VectorInstruction kInstructions[] = {
      {Op::float_add, kIdVaddps, kIdVaddpd},
      {Op::float_multiply, kIdVmulps, kIdVmulpd},
      {Op::float_fma, kIdVfmadd231ps, kIdVfmadd231pd, accumulates},
      {Op::float_divide, kIdVdivps, kIdVdivpd},
      {Op::float_sqrt, kIdVsqrtps, kIdVsqrtpd},
      {Op::float_equal, kIdVcmpps, kIdVcmppd, whole, 0},
      {Op::float_less, kIdVcmpps, kIdVcmppd, whole, 1},
      {Op::float_less_equal, kIdVcmpps, kIdVcmppd, whole, 2},
      {Op::round_nearest, kIdVroundps, kIdVroundpd, whole, 0},
      {Op::round_down, kIdVroundps, kIdVroundpd, whole, 1},
      {Op::round_up, kIdVroundps, kIdVroundpd, whole, 2},
      {Op::round_toward_zero, kIdVroundps, kIdVroundpd, whole, 3},
      {Op::i32_to_f32, kIdVcvtdq2ps},
      {Op::f32_to_i32, kIdVcvttps2dq},
      {Op::i32_to_f64, kIdVcvtdq2pd, kIdNone, widens},
      {Op::f64_to_i32, kIdVcvttpd2dq, kIdNone, narrows},
      {Op::f32_to_f64, kIdVcvtps2pd, kIdNone, widens},
      {Op::f64_to_f32, kIdVcvtpd2ps, kIdNone, narrows},
      {Op::f16_to_f32, kIdVcvtph2ps, kIdNone, widens},
      {Op::f32_to_f16, kIdVcvtps2ph, kIdNone, narrows, 4},
      {Op::interleave_first, kIdVpunpckldq},
      {Op::interleave_last, kIdVpunpckhdq},
      {Op::even_words, kIdVshufps, kIdNone, whole, 0x88},
      {Op::odd_words, kIdVshufps, kIdNone, whole, 0xdd},
      {Op::pack_u16, kIdVpackusdw},
      {Op::unpack_u16, kIdVpmovzxwd, kIdNone, widens},
      {Op::swap_middle_quarters, kIdVpermq, kIdNone, whole, 0b11'01'10'00},
      {Op::upper_half, kIdVextracti128, kIdNone, narrows, 1},
      {Op::join_halves, kIdVinserti128, kIdNone, widens, 1},
  };
  const auto* found = std::ranges::find(kInstructions, op, &VectorInstruction::op);
  if (found == std::end(kInstructions))
    throw std::logic_error("a node has no form for AVX registers");
  return *found;
}

}  // namespace gfxsim::sim::jit
