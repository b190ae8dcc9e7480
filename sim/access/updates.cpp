// What each atomic computes.

#include <algorithm>
#include <type_traits>

#include "sim/access/atomics.h"
#include "sim/semantics/vocabulary/float_functions.h"

namespace gfxsim::sim {
namespace {

using namespace portable;

template <class T>
T decode(uint64_t bits) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    return T::from_bits(bits);
  }
}

uint64_t encode(std::integral auto value) { return value; }
uint64_t encode(AnyFloat auto value) { return value.raw; }

/// An Update from a function of two or three values of type `T`.
template <class T, auto kFunction>
uint64_t typed(uint64_t old, uint64_t value, uint64_t second) {
  if constexpr (std::is_invocable_v<decltype(kFunction), T, T>) {
    return encode(kFunction(decode<T>(old), decode<T>(value)));
  } else {
    return encode(kFunction(decode<T>(old), decode<T>(value), decode<T>(second)));
  }
}

template <Update* kUpdate>
uint64_t on_halves(uint64_t old, uint64_t value, uint64_t /*second*/) {
  return kUpdate(old & 0xffff, value & 0xffff, 0) | kUpdate(old >> 16, value >> 16, 0) << 16;
}

constexpr auto kSwap = [](auto /*old*/, auto value) { return value; };
constexpr auto kAdd = [](auto old, auto value) { return old + value; };
constexpr auto kSubtract = [](auto old, auto value) { return old - value; };
constexpr auto kSubtractFrom = [](auto old, auto value) { return value - old; };
constexpr auto kSubtractToZero = [](auto old, auto value) { return old - std::min(old, value); };
constexpr auto kSubtractIfEnough = [](auto old, auto value) {
  return old >= value ? old - value : old;
};
constexpr auto kIncrement = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
constexpr auto kDecrement = [](auto old, auto limit) {
  return old == 0 || old > limit ? limit : old - 1;
};
constexpr auto kMin = [](auto old, auto value) { return std::min(old, value); };
constexpr auto kMax = [](auto old, auto value) { return std::max(old, value); };
constexpr auto kAnd = [](auto old, auto value) { return old & value; };
constexpr auto kOr = [](auto old, auto value) { return old | value; };
constexpr auto kXor = [](auto old, auto value) { return old ^ value; };
constexpr auto kMaskOr = [](auto old, auto mask, auto value) { return (old & ~mask) | value; };
constexpr auto kWrap = [](auto old, auto less, auto more) {
  return old >= less ? old - less : old + more;
};
constexpr auto kCompareSwap = [](auto old, auto value, auto expected) {
  return old == expected ? value : old;
};
constexpr auto kExpectedFirst = [](auto old, auto expected, auto value) {
  return old == expected ? value : old;
};

constexpr auto kFloatMin = [](auto old, auto value) {
  return min(old, value, nan_rule::NumberWins({0}));
};
constexpr auto kFloatMax = [](auto old, auto value) {
  return max(old, value, nan_rule::NumberWins({0}));
};
constexpr auto kFloatCompareSwap = [](auto old, auto value, auto expected) {
  return select(old == expected, value, old);
};
constexpr auto kFloatExpectedFirst = [](auto old, auto expected, auto value) {
  return select(old == expected, value, old);
};

struct NamedUpdate {
  std::string_view name;
  Update* update;
};

#define BOTH_SIZES(name, Small, Large, function) \
  NamedUpdate{name "32", typed<Small, function>}, NamedUpdate { name "64", typed<Large, function> }
#define UNSIGNED(name, function) BOTH_SIZES(name, uint32_t, uint64_t, function)
#define SIGNED(name, function) BOTH_SIZES(name, int32_t, int64_t, function)
#define FLOAT(name, function) BOTH_SIZES(name, F32, F64, function)

constexpr NamedUpdate kUpdates[] = {
    UNSIGNED("swap_b", kSwap),
    UNSIGNED("storexchg_b", kSwap),
    UNSIGNED("add_u", kAdd),
    UNSIGNED("sub_u", kSubtract),
    UNSIGNED("rsub_u", kSubtractFrom),
    UNSIGNED("csub_u", kSubtractToZero),
    UNSIGNED("cond_sub_u", kSubtractIfEnough),
    UNSIGNED("inc_u", kIncrement),
    UNSIGNED("dec_u", kDecrement),
    UNSIGNED("min_u", kMin),
    UNSIGNED("max_u", kMax),
    SIGNED("min_i", kMin),
    SIGNED("max_i", kMax),
    UNSIGNED("and_b", kAnd),
    UNSIGNED("or_b", kOr),
    UNSIGNED("xor_b", kXor),
    UNSIGNED("mskor_b", kMaskOr),
    UNSIGNED("wrap_b", kWrap),
    UNSIGNED("cmpswap_b", kCompareSwap),
    UNSIGNED("cmpstore_b", kCompareSwap),
    UNSIGNED("cmpst_b", kExpectedFirst),
    FLOAT("add_f", kAdd),
    FLOAT("min_f", kFloatMin),
    FLOAT("max_f", kFloatMax),
    FLOAT("min_num_f", kFloatMin),
    FLOAT("max_num_f", kFloatMax),
    FLOAT("cmpswap_f", kFloatCompareSwap),
    FLOAT("cmpstore_f", kFloatCompareSwap),
    FLOAT("cmpst_f", kFloatExpectedFirst),
    {"pk_add_f16", on_halves<typed<F16, kAdd>>},
};

}  // namespace

Update* find_update(std::string_view name) {
  const auto* found = std::ranges::find(kUpdates, name, &NamedUpdate::name);
  return found == std::end(kUpdates) ? nullptr : found->update;
}

}  // namespace gfxsim::sim
