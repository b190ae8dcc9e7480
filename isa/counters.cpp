#include "isa/counters.h"

namespace gfxsim::isa {
namespace {

using enum InstructionSet;

/// Each piece is its lowest bit and its width.
constexpr Bits bits(Piece low, Piece high = {}) {
  return {{low, high}, static_cast<uint8_t>(low.width + high.width)};
}

constexpr CounterField kCounters[] = {
    {"vmcnt", bits({0, 4}), {gfx6, gfx9}},     {"vmcnt", bits({0, 4}, {14, 2}), {gfx9, gfx11}},
    {"vmcnt", bits({10, 6}), {gfx11}},         {"expcnt", bits({4, 3}), {gfx6, gfx11}},
    {"expcnt", bits({0, 3}), {gfx11}},         {"lgkmcnt", bits({8, 4}), {gfx6, gfx10}},
    {"lgkmcnt", bits({8, 6}), {gfx10, gfx11}}, {"lgkmcnt", bits({4, 6}), {gfx11}},
};

constexpr CounterField kDependencies[] = {
    {"depctr_hold_cnt", bits({7, 1}), {gfx10_3}}, {"depctr_sa_sdst", bits({0, 1}), {gfx10}},
    {"depctr_va_vdst", bits({12, 4}), {gfx10}},   {"depctr_va_sdst", bits({9, 3}), {gfx10}},
    {"depctr_va_ssrc", bits({8, 1}), {gfx10}},    {"depctr_va_vcc", bits({1, 1}), {gfx10}},
    {"depctr_vm_vsrc", bits({2, 3}), {gfx10}},
};

}  // namespace

std::span<const CounterField> counter_fields() { return kCounters; }
std::span<const CounterField> dependency_fields() { return kDependencies; }

}  // namespace gfxsim::isa
