#include "isa/operation.h"

#include <gtest/gtest.h>

namespace gfxsim::isa {
namespace {

TEST(Operations, AreFoundByNameAndByIndex) {
  for (const Operation& operation : operations()) {
    EXPECT_EQ(operation_named(operation.name), &operation);
    EXPECT_EQ(&operations()[operation.index], &operation);
  }
  EXPECT_EQ(operation_named("ds_read_b32"), nullptr);
  EXPECT_EQ(operation_named("zzz"), nullptr);
}

TEST(Operations, DescribeWhatTheyDoToMemory) {
  using enum AddressSpace;
  using AccessKind::atomic, AccessKind::load, AccessKind::store;
  using enum RegisterPart;
  const std::pair<const char*, MemoryAccess> cases[] = {
      {"s_load_b512", {global, load, 64}},
      {"s_buffer_load_i8", {buffer, load, 1, true}},
      {"global_load_b96", {global, load, 12}},
      {"flat_load_d16_i8", {flat, load, 1, true, low_half}},
      {"scratch_store_d16_hi_b16", {scratch, store, 2, false, high_half}},
      {"ds_load_u16_d16_hi", {lds, load, 2, false, high_half}},
      {"ds_load_2addr_b64", {lds, load, 8, false, whole, 8}},
      {"ds_store_2addr_stride64_b32", {lds, store, 4, false, whole, 256}},
      {"ds_min_rtn_i32", {lds, atomic, 4, false, whole, 0, "min_i32"}},
      {"buffer_atomic_cmpswap_b64", {buffer, atomic, 8, false, whole, 0, "cmpswap_b64"}},
      {"global_atomic_pk_add_f16", {global, atomic, 4, false, whole, 0, "pk_add_f16"}},
      {"ds_swizzle_b32", {lds}},
  };
  const auto members = [](const MemoryAccess& m) {
    return std::tie(m.space, m.kind, m.bytes, m.sign_extends, m.part, m.pair_stride, m.update);
  };
  for (const auto& [name, access] : cases) {
    EXPECT_EQ(members(operation_named(name)->memory), members(access)) << name;
  }
}

TEST(Operations, OnlyThoseWithoutEffectsAreWaits) {
  for (const char* name : {"s_waitcnt", "s_wait_loadcnt", "s_delay_alu", "s_clause", "s_setprio"}) {
    EXPECT_TRUE(operation_named(name)->is(OperationFlag::wait)) << name;
  }
  for (const char* name : {"s_nop", "s_sleep", "s_barrier", "s_barrier_wait", "s_sendmsg"}) {
    EXPECT_FALSE(operation_named(name)->is(OperationFlag::wait)) << name;
  }
}

}  // namespace
}  // namespace gfxsim::isa
