#pragma once

#include <array>
#include <utility>

#include "sim/semantics/body.h"
#include "sim/semantics/vocabulary/bfloat.h"
#include "sim/semantics/vocabulary/float_functions.h"

/// The types of a body's parameters and results say what it is connected to.
namespace gfxsim::sim::GFXSIM_BACKEND {

/// A value that is not one of the instruction's operands.
template <Port::Origin kOrigin, class T>
struct From : T {};

/// What the destination held before.
template <class T>
using Old = From<Port::Origin::old_result, T>;

/// The whole of EXEC, or its low half, as a scalar body's parameter or result.
template <class T>
using Exec = From<Port::Origin::exec, T>;

/// EXEC as a lane mask, of which wave32 has only the low half.
using ActiveLanes = From<Port::Origin::active_lanes, U64>;

using LaneId = From<Port::Origin::lane_id, U32>;
using LastLane = From<Port::Origin::last_lane, U32>;

struct Uniform : U32 {};
struct Immediate : U32 {};
struct Table : U32 {};

/// A field of the instruction. A body that takes `neg_lo` gives it a meaning of its own, so its
/// sources are not negated.
template <isa::Field kField>
struct FieldValue : U32 {};

struct Register {
  primitive::Row row;

  U32 operator[](U32 lane) const { return U32::of(primitive::read_lanes(row, (lane & 63).word)); }
};

/// Two 16-bit values in one register.
template <class T>
struct Pair {
  T low;
  T high;
};

template <class T>
T from_half(U32 word) {
  if constexpr (requires { T::from_bits(word); }) {
    return T::from_bits(word & 0xffff);
  } else {
    return T(word);
  }
}

template <class T>
U32 half_bits(T value) {
  if constexpr (requires { value.bits(); }) {
    return value.bits();
  } else {
    return U32(value);
  }
}

/// How a type travels through a micro-op's slots, starting with slot `i`. An engine supplies `io`.
template <class T>
struct Wiring;

template <bool kSigned>
struct Wiring<Int32<kSigned>> {
  static constexpr Port kPort{Port::Kind::integer};
  static auto read(auto& io, unsigned i) { return Int32<kSigned>::of(io.word(i)); }
  static void write(auto& io, unsigned i, Int32<kSigned> value) { io.set_word(i, value.word); }
};

template <bool kSigned>
struct Wiring<Int16<kSigned>> {
  static constexpr Port kPort{Port::Kind::integer, 16};
  static auto read(auto& io, unsigned i) { return Int16<kSigned>(U32::of(io.word(i))); }
  static void write(auto& io, unsigned i, Int16<kSigned> value) { io.set_word(i, U16(value).word); }
};

template <bool kSigned>
struct Wiring<Int64<kSigned>> {
  static constexpr Port kPort{Port::Kind::integer, 64};
  static auto read(auto& io, unsigned i) {
    return Int64<kSigned>{U32::of(io.word(i)), Int32<kSigned>::of(io.word(i + 1))};
  }
  static void write(auto& io, unsigned i, Int64<kSigned> value) {
    io.set_word(i, value.low.word);
    io.set_word(i + 1, value.high.word);
  }
};

template <unsigned kBits>
struct Wiring<Float<kBits>> {
  using Bits = typename Float<kBits>::Bits;

  static constexpr Port kPort{Port::Kind::real, kBits};
  static auto read(auto& io, unsigned i) {
    return Float<kBits>::from_bits(Wiring<std::conditional_t<kBits == 16, U16, Bits>>::read(io, i));
  }
  static void write(auto& io, unsigned i, Float<kBits> value) {
    Wiring<Bits>::write(io, i, value.bits());
  }
};

template <>
struct Wiring<BF16> {
  static constexpr Port kPort{.kind = Port::Kind::real, .bits = 16, .bfloat = true};
  static auto read(auto& io, unsigned i) { return BF16::from_bits(U32::of(io.word(i))); }
  static void write(auto& io, unsigned i, BF16 value) { io.set_word(i, value.bits().word); }
};

template <class T>
struct Wiring<Pair<T>> {
  static constexpr Port kPort{
      .kind = Wiring<T>::kPort.kind, .bits = 16, .pair = true, .bfloat = Wiring<T>::kPort.bfloat};
  static Pair<T> read(auto& io, unsigned i) {
    const U32 both = U32::of(io.word(i));
    return {from_half<T>(both), from_half<T>(both >> 16)};
  }
  static void write(auto& io, unsigned i, Pair<T> value) {
    io.set_word(i, pack_halves(half_bits(value.low), half_bits(value.high)).word);
  }
};

template <>
struct Wiring<Bit> {
  static constexpr Port kPort{Port::Kind::bit};
  static auto read(auto& io, unsigned i) { return Bit(io.bit(i)); }
  static void write(auto& io, unsigned i, Bit value) { io.set_bit(i, value.word); }
};

template <Port::Origin kOrigin, class T>
struct Wiring<From<kOrigin, T>> : Wiring<T> {
  static constexpr Port kPort{Wiring<T>::kPort.kind, Wiring<T>::kPort.bits, kOrigin};
  static auto read(auto& io, unsigned i) { return From<kOrigin, T>{Wiring<T>::read(io, i)}; }
};

template <>
struct Wiring<FloatMode> {
  static constexpr Port kPort{Port::Kind::integer, 32, Port::Origin::float_mode};
  static auto read(auto& io, unsigned i) { return FloatMode{U32::of(io.word(i))}; }
};

template <>
struct Wiring<Register> {
  static constexpr Port kPort{Port::Kind::row};
  static auto read(auto& io, unsigned i) { return Register{io.row(i)}; }
};

template <>
struct Wiring<Uniform> {
  static constexpr Port kPort{Port::Kind::uniform};
  static auto read(auto& io, unsigned i) { return Uniform{U32::of(io.uniform(i))}; }
};

template <>
struct Wiring<Immediate> {
  static constexpr Port kPort{Port::Kind::immediate};
  static auto read(auto& io, unsigned i) { return Immediate{U32::of(io.immediate(i))}; }
};

template <isa::Field kField>
struct Wiring<FieldValue<kField>> {
  static constexpr Port kPort{
      .kind = Port::Kind::immediate, .origin = Port::Origin::field, .field = kField};
  static auto read(auto& io, unsigned i) { return FieldValue<kField>{U32::of(io.immediate(i))}; }
};

template <>
struct Wiring<Table> {
  static constexpr Port kPort{Port::Kind::table};
  static auto read(auto& io, unsigned /*i*/) { return Table{U32::of(io.table())}; }
};

/// The ports of a result type, which may be several results in one.
template <class T, class... Before>
struct Outputs {
  static constexpr std::array kPorts{Wiring<Before>::kPort..., Wiring<T>::kPort};
  static void write(auto& io, unsigned i, T value) { Wiring<T>::write(io, i, value); }
};

template <class First, class Rest, class... Before>
struct Outputs<Results<First, Rest>, Before...> : Outputs<Rest, Before..., First> {
  static void write(auto& io, unsigned i, Results<First, Rest> values) {
    Wiring<First>::write(io, i, values.first);
    Outputs<Rest>::write(io, i + Wiring<First>::kPort.slots(), values.rest);
  }
};

/// A body's lambda, seen as ports.
template <class Function, class Call = decltype(&Function::operator())>
struct Signature;

template <class Function, class Result, class... Parameters>
struct Signature<Function, Result (Function::*)(Parameters...) const> {
  static constexpr std::array<Port, sizeof...(Parameters)> kInputs{Wiring<Parameters>::kPort...};
  static constexpr auto kOutputs = Outputs<Result>::kPorts;
  static constexpr unsigned kInputSlots = slot_count(kInputs);
  static constexpr unsigned kSlots = kInputSlots + slot_count(kOutputs);
  static_assert(kSlots <= MicroOp::kMaxSlots);

  /// Reads every input before it writes any result, so they may share registers.
  static void evaluate(auto& io) { evaluate(io, std::index_sequence_for<Parameters...>()); }

 private:
  template <size_t kInput>
  static constexpr unsigned kFirstSlot = slot_count({kInputs.data(), kInput});

  template <size_t... kInput>
  static void evaluate(auto& io, std::index_sequence<kInput...> /*inputs*/) {
    const Result result = Function{}(Wiring<Parameters>::read(io, kFirstSlot<kInput>)...);
    Outputs<Result>::write(io, kInputSlots, result);
  }
};

}  // namespace gfxsim::sim::GFXSIM_BACKEND
