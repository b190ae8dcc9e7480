#pragma once

#include <cstdint>
#include <string_view>

namespace gfxsim::isa {

/// A named group of an instruction's bits. isa/tables/layers.txt says where each lies.
enum class Field : uint8_t {
  // ---- Fields that name operands
  dst,
  sdst,  // a lane-mask result
  src0,
  src1,
  src2,
  src3,
  src4,
  literal,  // no bits: the constant that follows the instruction
  address,
  data,
  data1,
  base,
  soffset,
  sampler,
  attribute,
  target,

  // ---- Fields that qualify operands. Those in the first group have one bit for each source.
  neg,
  abs,
  src_scalar,
  src_acc,

  opcode,
  acc,  // the result and the data are AGPRs
  dst_op_sel,
  src0_sext,
  src1_sext,
  sdst_named,      // if clear, the mask result is VCC
  address_named,   // if clear, there is no VGPR address
  partner_parity,  // the lowest bit of the other VOPD half's destination
  enable,
  nsa0,  // image addresses after the first, a byte each
  nsa1,
  nsa2,
  dpp8,  // 1 for DPP8, 0 for DPP16

  // ---- Modifiers, in the order of LLVM's syntax
  buffer_format,
  idxen,
  offen,
  addr64,
  swizzle,
  offset,  // in bytes, sign-extended and scaled as the target does
  offset0,
  offset1,
  gds,
  from_lds,  // buffer_store_lds_dword's
  dmask,
  dim,
  unorm,
  glc,
  slc,
  dlc,
  scc,
  sc0,
  nt,
  sc1,
  scale_offset,
  th,
  scope,
  nv,
  lds,
  r128,
  a16,
  tfe,
  lwe,
  da,
  d16,
  done,
  compr,
  vm,
  row_en,
  high,
  bitop3,
  index_key,
  matrix_a_fmt,
  matrix_b_fmt,
  matrix_a_scale,
  matrix_b_scale,
  matrix_a_scale_fmt,
  matrix_b_scale_fmt,
  matrix_a_reuse,
  matrix_b_reuse,
  interp_clamp,  // VINTERP's
  op_sel,
  op_sel_hi,
  neg_lo,
  neg_hi,
  byte_sel,
  scale_sel,
  cbsz,
  abid,
  blgp,
  matrix_neg,
  clamp,
  omod,
  wait_exp,
  wait_vdst,
  wait_va_vdst,
  wait_vm_vsrc,
  dpp_control,  // dpp_ctrl, or DPP8's eight 3-bit selects
  row_mask,
  bank_mask,
  bound_ctrl,
  fetch_inactive,
  dst_sel,
  dst_unused,
  src0_sel,
  src1_sel,
};

/// As this file spells it; nothing for one that no layout has.
std::string_view name_of(Field field);

inline constexpr Field kFirstModifier = Field::buffer_format;
inline constexpr unsigned kFieldCount = static_cast<unsigned>(Field::src1_sel) + 1;

}  // namespace gfxsim::isa
