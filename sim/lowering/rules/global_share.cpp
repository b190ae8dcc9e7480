// What only the global data share does. Its memory takes the operations of LDS.

#include "sim/state/global_share.h"

#include <atomic>
#include <bit>

#include "sim/access/locate.h"
#include "sim/lowering/polling.h"
#include "sim/lowering/rule.h"

namespace gfxsim::sim {
namespace {

using decoder::Field;
using decoder::Role;

Slot row_of(const Builder& b, Role role) {
  return b.vector_register(b.instruction().operand(role));
}

/// From the first active lane, or from lane 0 if there is none.
uint32_t first_value(const Wave& wave, Slot row) {
  return wave.frame[row + std::countr_zero(wave.exec()) % 64];
}

// Semaphores and barriers

auto sync_of(const Builder& b) {
  return [offset = b.instruction().field(Field::offset)](const Wave& wave) -> WaveSync& {
    return wave.group->gds->sync((wave.frame[slot::kM0] >> 16) + offset);
  };
}

/// One that brings a count runs whatever EXEC is.
template <void (WaveSync::*kAction)(uint32_t)>
void send_count(Builder& b) {
  b.call([sync = sync_of(b), data = row_of(b, Role::data)](Wave& wave) {
    (sync(wave).*kAction)(first_value(wave, data));
  });
}

RULE(ds_gws_init) = send_count<&WaveSync::reset>;
RULE(ds_gws_sema_br) = send_count<&WaveSync::release>;
RULE(ds_gws_barrier) = [](Builder& b) {
  repeat_until(b, [sync = sync_of(b), data = row_of(b, Role::data)](const Wave& wave) {
    return sync(wave).meet(wave, first_value(wave, data));
  });
};
RULE(ds_gws_sema_v) = [](Builder& b) {
  b.call([sync = sync_of(b)](Wave& wave) {
    if (wave.exec() != 0) sync(wave).release(1);
  });
};
RULE(ds_gws_sema_release_all) = [](Builder& b) {
  b.call([sync = sync_of(b)](Wave& wave) {
    if (wave.exec() != 0) sync(wave).release_all();
  });
};
RULE(ds_gws_sema_p) = [](Builder& b) {
  repeat_until(b, [sync = sync_of(b)](const Wave& wave) {
    return wave.exec() == 0 || sync(wave).acquire(wave);
  });
};

// Counters

template <int kSign>
void add_to_counter(Builder& b) {
  const unsigned number = b.instruction().field(Field::offset) >> 2 & 15;
  const bool is_wide = number >= 8;
  b.call([=, data = row_of(b, Role::data), result = row_of(b, Role::result)](Wave& wave) {
    if (wave.exec() == 0) return;
    const uint64_t old =
        wave.group->gds->counter(number).fetch_add(kSign * int64_t{first_value(wave, data)});
    uint32_t* const to = wave.frame + result + std::countr_zero(wave.exec());
    to[0] = static_cast<uint32_t>(old);
    if (is_wide) to[wave.lanes()] = old >> 32;
  });
}

RULE(ds_add_gs_reg_rtn) = add_to_counter<1>;
RULE(ds_sub_gs_reg_rtn) = add_to_counter<-1>;

/// The offset of ds_ordered_count.
struct OrderedCount {
  unsigned index;
  bool ends_turn;
  unsigned update;

  explicit OrderedCount(unsigned bits)
      : index(bits >> 2 & 63), ends_turn((bits >> 8 & 1) != 0), update(bits >> 12) {}

  uint32_t apply(auto&& counter, uint32_t value) const {
    return update == 0 ? counter.fetch_add(value) : counter.exchange(value);
  }
};

/// M0 has the base as usual, but a wave's id in place of the size.
std::atomic_ref<uint32_t> counter_in_memory(const Wave& wave, unsigned index) {
  const uint32_t share = wave.frame[slot::kM0] | 0xffff;
  const Request request{4 * index, 4, isa::AccessKind::atomic};
  return std::atomic_ref(*reinterpret_cast<uint32_t*>(locate_gds(wave, request, share)));
}

RULE(ds_ordered_count) = [](Builder& b) {
  const OrderedCount count(b.instruction().field(Field::offset));
  if (count.update > 1) b.unsupported("an ordered count that wraps, or has several counters");
  const bool in_memory = b.target().generation < isa::Generation::gfx11;
  repeat_until(b, [](const Wave& wave) { return wave.group->gds->order().is_turn_of(wave); });
  b.call([=, data = row_of(b, Role::address), result = row_of(b, Role::result)](Wave& wave) {
    GlobalShare& gds = *wave.group->gds;
    const uint64_t exec = wave.exec();
    const uint32_t value = exec != 0 ? first_value(wave, data) : 0;
    const uint32_t old = in_memory ? count.apply(counter_in_memory(wave, count.index), value)
                                   : count.apply(gds.counter(count.index), value);
    for_each_lane(in_memory ? exec : exec & -exec,
                  [&](unsigned lane) { wave.frame[result + lane] = old; });
    if (count.ends_turn) gds.order().end_turn(wave);
  });
};

}  // namespace
}  // namespace gfxsim::sim
