#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "isa/enum_set.h"
#include "isa/field.h"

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

/// "exec", or "exec_lo" in wave32.
std::string_view name_of(Implicit state, unsigned wave_size);
std::vector<std::string_view> names_of(ImplicitSet states, unsigned wave_size);

enum class Unit : uint8_t { salu, control, smem, valu, matrix, lds, vmem, graphics };

enum class OperationFlag : uint8_t {
  transcendental,
  wait,        // orders or paces issue and changes no value: s_waitcnt, s_delay_alu, s_clause...
  cache,       // invalidates, writes back or prefetches a cache
  exchanges,   // writes its source too, and reads its destination
  narrow_bus,  // may read one scalar value, whatever the target's limit
  free_lane_select,  // M0 as the lane select does not take the constant bus
  mixed,             // op_sel_hi makes a source an f16
  mixed_bf16,        // ...or rather a bf16
  wave_tiles,        // its tiles' sizes depend on the wave size and the generation
  any_format,        // fields give the element formats of A and B, and so their sizes
  half_components,   // two components share a register, where the target packs them
  gathers,           // returns four components, whatever dmask says
  rays,              // its addresses are a ray, not coordinates
  returns_by_bit,    // an image atomic
  bounded_by_m0,     // until GFX9, M0 limits its LDS addresses
  only_halves,       // has no spelling with whole registers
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

/// What an image instruction's address is made of.
struct ImageAddress {
  uint8_t extras = 0;  // an offset, a bias, a value to compare with: one register each
  bool coordinates = false;
  bool level = false;  // a level of detail, or its clamp
  bool derivatives = false;
  bool half_derivatives = false;
};

/// The register file that an operand has to come from.
enum class Place : uint8_t { any, scalar, accumulator };

/// What a number in the instruction itself means.
enum class Immediate : uint8_t {
  none,
  number,
  signed_number,
  optional,  // a number that the syntax leaves out when it is 0
  hex,
  signed_hex,
  label,  // a signed distance in words from the next instruction
  counters,
  dependencies,
  delay,
  hardware_register,
  message,
  index_mode,
  version,
  offset,
  target,
  attribute,
  parameter,
};

/// One place in an operation's signature.
struct Parameter {
  Field slot;     // the field that names it. A source in `dst` is tied to the destination
  Type type;      // for a tile, the type that an inline constant takes
  Type shown_as;  // the type by which LLVM prints it, which is not always the true one
  uint8_t words;
  Place place;
  Immediate immediate;
  bool tile;  // several values in each lane
};

constexpr bool is_16_bit(Type type) { return type <= Type::bf16; }
constexpr bool is_64_bit(Type type) { return type >= Type::b64 && type <= Type::f64; }
constexpr bool is_float(Type type) {
  using enum Type;
  return EnumSet<Type>{f16, bf16, f32, f64, pk_f16, pk_bf16, pk_f32}.contains(type);
}

/// What LLVM calls a pseudo instruction. It belongs to no generation and no encoding.
struct Operation {
  std::string_view name;  // GFX11's mnemonic, or the newest one if GFX11 lacks the operation
  uint16_t index;         // in operations()
  Unit unit;
  EnumSet<OperationFlag, uint32_t> flags;
  ImplicitSet implicit_uses;
  ImplicitSet implicit_defs;
  MemoryAccess memory;
  ImageAddress image_address;
  uint8_t result_count;
  uint8_t source_count;
  std::array<Parameter, 6> signature;  // the results, then the sources

  std::span<const Parameter> parameters() const {
    return std::span(signature).first(result_count + source_count);
  }
  bool is(OperationFlag flag) const { return flags.contains(flag); }
};

std::span<const Operation> operations();

/// Null if there is none of that name.
const Operation* operation_named(std::string_view name);

}  // namespace gfxsim::isa
