#include "sim/jit/body_emitter.h"

#include <array>
#include <vector>

#include "sim/semantics/body.h"

namespace gfxsim::sim::jit {

using namespace asmjit;
using x86::Ymm;

BodyEmitter::BodyEmitter(x86::Compiler& cc, const x86::Gp& frame, unsigned lanes)
    : cc_(cc),
      frame_(frame),
      lanes_(lanes),
      strip_(cc.newUIntPtr()),
      strip_offset_(cc.newUIntPtr()) {}

void BodyEmitter::emit(const Body& body, const MicroOp& op) {
  const Recording recording = Recording::of(body);
  if (body.scalar) {
    evaluate(recording, op, true);
  } else {
    for_each_strip([&] { evaluate(recording, op, false); });
  }
}

void BodyEmitter::for_each_strip(const std::function<void()>& emit_strip) {
  const Label top = cc_.newLabel();
  cc_.mov(strip_, 0);
  cc_.mov(strip_offset_, 0);
  cc_.bind(top);
  emit_strip();
  cc_.add(strip_offset_, 32);
  cc_.inc(strip_);
  cc_.cmp(strip_, lanes_ / 8);
  cc_.jb(top);
}

x86::Mem BodyEmitter::lanes_of(Slot row) const {
  return x86::ymmword_ptr(frame_, strip_offset_, 0, 4 * row);
}
x86::Mem BodyEmitter::mask_byte(Slot mask) const {
  return x86::byte_ptr(frame_, strip_, 0, 4 * mask);
}

Ymm BodyEmitter::expand_mask(Slot mask) {
  constexpr std::array<uint32_t, 8> kOwnBits{1, 2, 4, 8, 16, 32, 64, 128};
  const x86::Mem own_bits = cc_.newConst(ConstPoolScope::kLocal, kOwnBits.data(), sizeof kOwnBits);
  const Ymm truth = cc_.newYmm();
  cc_.vpbroadcastb(truth, mask_byte(mask));
  cc_.vpand(truth, truth, own_bits);
  cc_.vpcmpeqd(truth, truth, own_bits);
  return truth;
}

void BodyEmitter::merge(Slot row, const Ymm& value, Slot mask) {
  const Ymm merged = cc_.newYmm();
  cc_.vmovups(merged, lanes_of(row));
  cc_.vblendvps(merged, merged, value, expand_mask(mask));
  cc_.vmovups(lanes_of(row), merged);
}

void BodyEmitter::write_mask(Slot mask, const Ymm& truth) {
  const x86::Gp bits = cc_.newUInt32();
  cc_.vmovmskps(bits, truth);
  cc_.and_(bits.r8(), mask_byte(slot::kExec));
  cc_.mov(mask_byte(mask), bits.r8());
}

Ymm BodyEmitter::read(const Recording::Node& node, const MicroOp& op, bool is_scalar) {
  const Slot slot = op.slots[node.immediate];
  if (node.primitive == Primitive::input_immediate) {
    return emit_splat(cc_, slot | uint32_t{op.slots[node.immediate + 1]} << 16);
  }
  if (node.primitive == Primitive::input_bit && !is_scalar) return expand_mask(slot);

  const Ymm value = cc_.newYmm();
  if (is_scalar || node.primitive == Primitive::input_uniform) {
    cc_.vpbroadcastd(value, scalar(slot));
  } else if (node.primitive == Primitive::input_table) {
    const x86::Gp table = cc_.newUIntPtr();
    cc_.mov(table, Imm(op.detail));
    cc_.vmovups(value, x86::ymmword_ptr(table, strip_offset_));
  } else {
    cc_.vmovups(value, lanes_of(slot));
  }
  return value;
}

Ymm BodyEmitter::read_lanes(Slot row, const Ymm& lanes) {
  const Ymm value = emit_splat(cc_, 0);
  cc_.vpgatherdd(value, x86::ptr(frame_, lanes, 2, 4 * row), emit_splat(cc_, ~0U));
  return value;
}

void BodyEmitter::evaluate(const Recording& recording, const MicroOp& op, bool is_scalar) {
  std::vector<Value> values;
  values.reserve(recording.nodes.size());
  for (const Recording::Node& node : recording.nodes) {
    std::array<Value, 3> sources;
    for (unsigned i = 0; i < node.source_count; ++i) sources[i] = values[node.sources[i]];
    if (node.primitive == Primitive::splat) {
      values.push_back({emit_splat(cc_, node.immediate)});
    } else if (node.primitive == Primitive::read_lanes) {
      values.push_back({read_lanes(op.slots[node.immediate], sources[0].first)});
    } else if (node.source_count == 0) {
      values.push_back({read(node, op, is_scalar)});
    } else {
      values.push_back(
          emit_primitive(cc_, node.primitive, std::span(sources).first(node.source_count)));
    }
  }

  // Masks come last, since one may be EXEC, under which the rest are merged.
  for (const bool masks : {false, true}) {
    for (const Recording::Output& output : recording.outputs) {
      if (output.is_bit != masks) continue;
      const Slot slot = op.slots[output.slot];
      const Ymm& value = values[output.value].first;
      if (is_scalar) {
        cc_.vmovd(scalar(slot), value.xmm());
      } else if (output.is_bit) {
        write_mask(slot, value);
      } else {
        merge(slot, value, slot::kExec);
      }
    }
  }
}

}  // namespace gfxsim::sim::jit
