#pragma once

#include <cstdint>
#include <span>

#include "isa/operation.h"
#include "isa/target.h"

namespace gfxsim::decoder {

enum class Format : uint8_t {
  sop1,
  sop2,
  sopc,
  sopk,
  sopp,
  smrd,
  vop1,
  vop2,
  vopc,
  vop3,
  vop3p,
  vopd,
  vopd3,
  vintrp,
  vinterp,
  ldsdir,
  ds,
  flat,
  mubuf,
  mtbuf,
  mimg,
  vimage,
  vsample,
  exp,
};
enum class FormatModifier : uint8_t { none, dpp, sdwa };

/// Scalar registers other than s0 to s105, and read-only sources. Their selectors vary by target.
enum class Special : uint8_t {
  vcc_lo,
  vcc_hi,
  exec_lo,
  exec_hi,
  m0,
  null,
  flat_scratch_lo,
  flat_scratch_hi,
  xnack_mask_lo,
  xnack_mask_hi,
  scc,
  vccz,
  execz,
  shared_base,
  shared_limit,
  private_base,
  private_limit,
};

enum class OperandKind : uint8_t {
  none,  // absent, or `off`
  sgpr,
  ttmp,
  special,
  vgpr,
  agpr,
  inline_constant,
  literal,
  immediate,  // a field of the instruction itself, such as SOPK's and SOPP's simm16
};

struct Operand {
  OperandKind kind = OperandKind::none;
  isa::Type type = isa::Type::b32;
  uint8_t words = 1;      // how many registers
  bool implicit = false;  // no field names it, as with the VCC of a 32-bit form
  bool neg = false;       // of the low element, if packed
  bool abs = false;
  bool high = false;  // op_sel, or a true16 `.h`: the upper half, or the upper register of a pk_f32
  bool neg_hi = false;   // VOP3P
  bool high_hi = false;  // VOP3P's op_sel_hi
  uint16_t index = 0;    // the first register's number, or a Special
  uint64_t value = 0;    // a constant's bits as the operation sees them, widened by `type`
};

/// Operands of memory instructions, which have no natural order.
enum class Role : uint8_t {
  result,         // where a load or a returning atomic puts its data
  data,           // what a store or an atomic supplies
  data1,          // DS only
  address,        // the VGPR address, offset or index
  scalar_base,    // saddr, sbase, or a buffer's descriptor
  scalar_offset,  // soffset
};

/// Fields that are not operands. One that an encoding lacks reads as 0.
enum class Field : uint8_t {
  clamp,
  omod,
  offset,  // in bytes, sign-extended and scaled as the target does
  offset0,
  offset1,
  gds,
  lds,
  offen,
  idxen,
  tfe,
  coherence,  // not 0 if the cache policy (glc, dlc, sc0, sc1, scope) reaches past the first cache
  dpp8,       // 1 for DPP8, 0 for DPP16
  dpp_control,  // dpp_ctrl, or DPP8's eight 3-bit selects
  row_mask,
  bank_mask,
  bound_ctrl,
  fetch_inactive,
  dst_sel,
  dst_unused,
  src0_sel,
  src1_sel,
  src0_sext,
  src1_sext,
};

/// A real instruction: an operation in one encoding of one target.
struct Descriptor {
  const isa::Operation* operation;
  Format format;
  FormatModifier modifier;

  isa::ImplicitSet implicit_uses() const;
  isa::ImplicitSet implicit_defs() const;
};

/// A decoded instruction: a plain value that owns no memory.
class Instruction {
 public:
  const Descriptor& descriptor() const;
  const isa::Operation& operation() const;
  std::span<const uint32_t> words() const;

  /// An ALU or control instruction's values, in the manual's order: D, then a lane-mask result;
  /// S0, S1, S2, then a lane-mask source. The same in every encoding of the operation, so an
  /// implicit VCC, an accumulator tied to D and a constant such as v_fmamk's all have their place.
  /// SCC, EXEC, M0 and MODE appear only where a field names them.
  unsigned result_count() const;
  Operand result(unsigned i) const;
  unsigned source_count() const;
  Operand source(unsigned i) const;

  Operand operand(Role role) const;
  int64_t field(Field field) const;

  /// One half of a VOPD pair, 0 for X, with the plain operation (v_fmac_f32) and its operands.
  Instruction half(unsigned which) const;
};

}  // namespace gfxsim::decoder
