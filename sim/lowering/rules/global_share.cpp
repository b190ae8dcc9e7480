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

// Semaphores and barriers

using GridAction = ir::GridSync::Action;

void add_grid_sync(Builder& b, GridAction action, std::optional<Slot> count = {}) {
  ir::GridSync sync{action, static_cast<unsigned>(b.instruction().field(Field::offset)), count};
  if (sync.waits()) sync.result = b.new_scalar();
  b.add(sync);
  if (sync.waits()) repeat_until(b, *sync.result);
}

template <GridAction kAction>
void with_count(Builder& b) {
  add_grid_sync(b, kAction, row_of(b, Role::data));
}

RULE(ds_gws_init) = with_count<GridAction::reset>;
RULE(ds_gws_sema_br) = with_count<GridAction::release>;
RULE(ds_gws_barrier) = with_count<GridAction::meet>;
RULE(ds_gws_sema_v) = [](Builder& b) { add_grid_sync(b, GridAction::release_one); };
RULE(ds_gws_sema_release_all) = [](Builder& b) { add_grid_sync(b, GridAction::release_all); };
RULE(ds_gws_sema_p) = [](Builder& b) { add_grid_sync(b, GridAction::acquire); };

// Counters

template <int kSign>
void add_to_counter(Builder& b) {
  const unsigned number = b.instruction().field(Field::offset) >> 2 & 15;
  const bool is_wide = number >= 8;
  const Slot data = row_of(b, Role::data);
  const Slot result = row_of(b, Role::result);
  const ir::Use written = ir::rows(result, is_wide ? 2 : 1).partly();
  b.call({{ir::kExec, ir::rows(data)}, {written}}, [=](Wave& wave) {
    if (wave.exec() == 0) return;
    const uint64_t old = wave.group->gds->counter(number).fetch_add(
        kSign * int64_t{ir::first_active_value(wave, data)});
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
  const bool in_memory = b.target().has(isa::Quirk::ordered_counters_in_gds);
  add_grid_sync(b, GridAction::await_turn);
  const Slot data = row_of(b, Role::address);
  const Slot result = row_of(b, Role::result);
  b.call({{ir::kExec, ir::kM0, ir::rows(data)}, {ir::rows(result).partly()}}, [=](Wave& wave) {
    GlobalShare& gds = *wave.group->gds;
    const uint64_t exec = wave.exec();
    const uint32_t value = exec != 0 ? ir::first_active_value(wave, data) : 0;
    const uint32_t old = in_memory ? count.apply(counter_in_memory(wave, count.index), value)
                                   : count.apply(gds.counter(count.index), value);
    for_each_lane(in_memory ? exec : exec & -exec,
                  [&](unsigned lane) { wave.frame[result + lane] = old; });
    if (count.ends_turn) gds.order().end_turn(wave);
  });
};

}  // namespace
}  // namespace gfxsim::sim
