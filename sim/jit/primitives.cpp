#include "sim/jit/primitives.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace gfxsim::sim::jit {
namespace {

using namespace asmjit;
namespace Inst = x86::Inst;
using x86::Ymm;

/// A primitive that is one instruction for each register of its result.
struct Simple {
  Primitive primitive;
  InstId on_word;
  InstId on_wide = Inst::kIdNone;
  int immediate = -1;
};

constexpr Simple kSimple[] = {
    {Primitive::add, Inst::kIdVpaddd},
    {Primitive::subtract, Inst::kIdVpsubd},
    {Primitive::multiply, Inst::kIdVpmulld},
    {Primitive::bit_and, Inst::kIdVpand},
    {Primitive::bit_or, Inst::kIdVpor},
    {Primitive::bit_xor, Inst::kIdVpxor},
    {Primitive::shift_left, Inst::kIdVpsllvd},
    {Primitive::shift_right, Inst::kIdVpsrlvd},
    {Primitive::shift_right_signed, Inst::kIdVpsravd},
    {Primitive::equal, Inst::kIdVpcmpeqd},
    {Primitive::min_signed, Inst::kIdVpminsd},
    {Primitive::max_signed, Inst::kIdVpmaxsd},
    {Primitive::min_unsigned, Inst::kIdVpminud},
    {Primitive::max_unsigned, Inst::kIdVpmaxud},
    {Primitive::float_add, Inst::kIdVaddps, Inst::kIdVaddpd},
    {Primitive::float_multiply, Inst::kIdVmulps, Inst::kIdVmulpd},
    {Primitive::float_divide, Inst::kIdVdivps, Inst::kIdVdivpd},
    {Primitive::float_sqrt, Inst::kIdVsqrtps, Inst::kIdVsqrtpd},
    {Primitive::float_equal, Inst::kIdVcmpps, Inst::kIdVcmppd, 0},
    {Primitive::float_less, Inst::kIdVcmpps, Inst::kIdVcmppd, 1},
    {Primitive::float_less_equal, Inst::kIdVcmpps, Inst::kIdVcmppd, 2},
    {Primitive::round_nearest, Inst::kIdVroundps, Inst::kIdVroundpd, 0},
    {Primitive::round_down, Inst::kIdVroundps, Inst::kIdVroundpd, 1},
    {Primitive::round_up, Inst::kIdVroundps, Inst::kIdVroundpd, 2},
    {Primitive::round_toward_zero, Inst::kIdVroundps, Inst::kIdVroundpd, 3},
    {Primitive::i32_to_f32, Inst::kIdVcvtdq2ps},
    {Primitive::f32_to_i32, Inst::kIdVcvttps2dq},
};

class Emitter {
 public:
  explicit Emitter(x86::Compiler& cc) : cc_(cc) {}

  Value emit(Primitive primitive, std::span<const Value> in) {
    switch (primitive) {
      case Primitive::blend: return {op(Inst::kIdVblendvps, in[2].first, in[1].first, in[0].first)};
      case Primitive::less_signed: return {op(Inst::kIdVpcmpgtd, in[1].first, in[0].first)};
      case Primitive::multiply_high: return {multiply_high(in[0].first, in[1].first)};
      case Primitive::float_fma: return fma(in[0], in[1], in[2]);
      case Primitive::join:
        return {op(Inst::kIdVpunpckldq, in[0].first, in[1].first),
                op(Inst::kIdVpunpckhdq, in[0].first, in[1].first)};
      case Primitive::low_word: return low_word(in[0]);
      case Primitive::high_word:
        return {op(Inst::kIdVshufps, in[0].first, in[0].second, Imm(0xdd))};
      case Primitive::f32_to_f64: return widen(Inst::kIdVcvtps2pd, in[0].first);
      case Primitive::i32_to_f64: return widen(Inst::kIdVcvtdq2pd, in[0].first);
      case Primitive::f64_to_f32: return narrow(Inst::kIdVcvtpd2ps, in[0]);
      case Primitive::f64_to_i32: return narrow(Inst::kIdVcvttpd2dq, in[0]);
      case Primitive::f16_to_f32:
        return {op(Inst::kIdVcvtph2ps,
                   reorder(op(Inst::kIdVpackusdw, in[0].first, in[0].first)).xmm())};
      case Primitive::f32_to_f16:
        return {op(Inst::kIdVpmovzxwd, half_op(Inst::kIdVcvtps2ph, in[0].first, Imm(4)))};
      default: return simple(primitive, in);
    }
  }

 private:
  Ymm op(InstId id, const auto&... sources) {
    const Ymm result = cc_.newYmm();
    cc_.emit(id, result, sources...);
    return result;
  }

  x86::Xmm half_op(InstId id, const auto&... sources) {
    const x86::Xmm result = cc_.newXmm();
    cc_.emit(id, result, sources...);
    return result;
  }

  Value simple(Primitive primitive, std::span<const Value> in) {
    const auto* row = std::ranges::find(kSimple, primitive, &Simple::primitive);
    if (row == std::end(kSimple)) throw std::logic_error("a primitive has no translation");
    const auto one = [&](InstId id, Ymm Value::* part) {
      std::array<Operand_, 4> operands{cc_.newYmm()};
      size_t count = 1;
      for (const Value& source : in) operands[count++] = source.*part;
      if (row->immediate >= 0) operands[count++] = Imm(row->immediate);
      cc_.emitOpArray(id, operands.data(), count);
      return operands[0].as<Ymm>();
    };
    if (!in[0].is_wide()) return {one(row->on_word, &Value::first)};
    const Value result{one(row->on_wide, &Value::first), one(row->on_wide, &Value::second)};
    return row->on_wide == Inst::kIdVcmppd ? low_word(result) : result;
  }

  Value fma(const Value& a, const Value& b, const Value& c) {
    const auto one = [&](InstId id, Ymm Value::* part) {
      const Ymm sum = op(Inst::kIdVmovaps, c.*part);
      cc_.emit(id, sum, a.*part, b.*part);
      return sum;
    };
    if (!a.is_wide()) return {one(Inst::kIdVfmadd231ps, &Value::first)};
    return {one(Inst::kIdVfmadd231pd, &Value::first), one(Inst::kIdVfmadd231pd, &Value::second)};
  }

  Ymm multiply_high(const Ymm& a, const Ymm& b) {
    const auto odd_lanes = [&](const Ymm& x) { return op(Inst::kIdVpsrlq, x, Imm(32)); };
    const Ymm even = odd_lanes(op(Inst::kIdVpmuludq, a, b));
    return op(Inst::kIdVpblendd, even, op(Inst::kIdVpmuludq, odd_lanes(a), odd_lanes(b)),
              Imm(0xaa));
  }

  Value low_word(const Value& a) { return {op(Inst::kIdVshufps, a.first, a.second, Imm(0x88))}; }
  Ymm reorder(const Ymm& a) { return op(Inst::kIdVpermq, a, Imm(0b11'01'10'00)); }

  Value widen(InstId id, const Ymm& a) {
    const Ymm lanes = reorder(a);
    return {op(id, lanes.xmm()), op(id, half_op(Inst::kIdVextracti128, lanes, Imm(1)))};
  }

  Value narrow(InstId id, const Value& a) {
    const Ymm low = cc_.newYmm();
    cc_.emit(id, low.xmm(), a.first);
    return {reorder(op(Inst::kIdVinserti128, low, half_op(id, a.second), Imm(1)))};
  }

  x86::Compiler& cc_;
};

}  // namespace

Ymm emit_splat(x86::Compiler& cc, uint32_t bits) {
  const Ymm result = cc.newYmm();
  cc.vpbroadcastd(result, cc.newUInt32Const(ConstPoolScope::kLocal, bits));
  return result;
}

Value emit_primitive(x86::Compiler& cc, Primitive primitive, std::span<const Value> sources) {
  return Emitter(cc).emit(primitive, sources);
}

}  // namespace gfxsim::sim::jit
