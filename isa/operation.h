#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/enum_set.h"

namespace gfxsim::isa {

/// The type of an operand's value. It decides how constants widen and which modifiers apply.
enum class Type : uint8_t {
  b16,
  i16,
  u16,
  f16,
  bf16,
  b32,
  i32,
  u32,
  f32,
  b64,
  i64,
  u64,
  f64,
  pk_i16,
  pk_u16,
  pk_f16,
  pk_bf16,
  pk_b32,
  pk_f32,
  mask,   // one bit for each lane: one SGPR in wave32, two in wave64
  words,  // registers that are not one value: memory data, descriptors, matrix tiles
};

/// State that an instruction can touch although no field of its encoding names it.
enum class Implicit : uint8_t { exec, vcc, scc, m0, mode, flat_scratch };
using ImplicitSet = EnumSet<Implicit, uint8_t>;

enum class Unit : uint8_t { salu, control, smem, valu, matrix, lds, vmem, graphics };

enum class OperationFlag : uint8_t {
  transcendental,
  wait,   // orders or paces issue and changes no value: s_waitcnt, s_delay_alu, s_clause...
  cache,  // invalidates, writes back or prefetches a cache
};

enum class AddressSpace : uint8_t { none, global, flat, scratch, lds, buffer };
enum class AccessKind : uint8_t { none, load, store, atomic };

/// Which part of a VGPR an access of less than a dword moves.
enum class RegisterPart : uint8_t { whole, low_half, high_half };

/// What a plain load, store or atomic moves. Irregular ones (formats, swizzles...) have no kind.
struct MemoryAccess {
  AddressSpace space = AddressSpace::none;
  AccessKind kind = AccessKind::none;
  uint8_t bytes = 0;  // at each address
  bool sign_extends = false;
  RegisterPart part = RegisterPart::whole;
  uint16_t pair_stride = 0;  // the unit of offset0 and offset1 in a two-address LDS access
  std::string_view update;  // what an atomic computes, as GFX11 spells it: "add_u32", "cmpswap_b64"
};

/// What LLVM calls a pseudo instruction. It belongs to no generation and no encoding.
struct Operation {
  std::string_view name;  // GFX11's mnemonic, or the newest one if GFX11 lacks the operation
  uint16_t index;         // in operations()
  Unit unit;
  EnumSet<OperationFlag, uint32_t> flags;
  ImplicitSet implicit_uses;
  ImplicitSet implicit_defs;
  MemoryAccess memory;

  bool is(OperationFlag flag) const { return flags.contains(flag); }
};

std::span<const Operation> operations();

/// Null if there is none of that name.
const Operation* operation_named(std::string_view name);

}  // namespace gfxsim::isa
