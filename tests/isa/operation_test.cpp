#include "isa/operation.h"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "isa/tables.h"

namespace gfxsim::isa {
namespace {

TEST(Bits, JoinTheirPiecesUpToAWholeWord) {
  constexpr uint32_t kWords[] = {0, 0xab00'0000, 0x1234'5678};
  EXPECT_EQ((Bits{{{{72, 24}, {56, 8}}}, 32}.raw(kWords)), 0xab12'3456);
  EXPECT_EQ((Bits{{{{64, 4}, {56, 8}, {92, 4}}}, 16}.raw(kWords)), 0x1ab8);
}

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
      {"ds_min_rtn_i32", {lds, atomic, 4, false, whole, 0, {Update::min, Type::i32}}},
      {"buffer_atomic_cmpswap_b64",
       {buffer, atomic, 8, false, whole, 0, {Update::compare_swap, Type::b64}}},
      {"global_atomic_pk_add_f16",
       {global, atomic, 4, false, whole, 0, {Update::add, Type::pk_f16}}},
      {"global_atomic_ordered_add_b64",
       {global, atomic, 8, false, whole, 0, {Update::ordered_add, Type::b64}}},
      {"image_atomic_smax", {.update = {Update::max, Type::i32}}},
      {"ds_swizzle_b32", {lds}},
  };
  const auto members = [](const MemoryAccess& m) {
    return std::tie(m.space, m.kind, m.bytes, m.sign_extends, m.part, m.pair_stride, m.update);
  };
  for (const auto& [name, access] : cases) {
    EXPECT_EQ(members(operation_named(name)->memory), members(access)) << name;
  }
}

TEST(Operations, HaveADirectionEvenIfIrregular) {
  using enum AccessKind;
  const std::pair<const char*, AccessKind> cases[] = {{"ds_load_tr8_b64", load},
                                                      {"ds_store_addtid_b32", store},
                                                      {"tbuffer_store_format_x", store},
                                                      {"image_sample", load},
                                                      {"image_atomic_or", atomic},
                                                      {"global_load_lds_dword", load},
                                                      {"global_store_async_from_lds_b8", store},
                                                      {"global_wb", none},
                                                      {"ds_bpermute_b32", none}};
  for (const auto& [name, direction] : cases)
    EXPECT_EQ(operation_named(name)->direction, direction) << name;
}

TEST(Operations, WithALabelOrTheNameOfABranchChangeTheFlow) {
  for (const Operation& operation : operations()) {
    const bool has_label =
        std::ranges::count(operation.parameters(), Immediate::label, &Parameter::immediate) != 0;
    if (has_label || operation.name.find("branch") != std::string_view::npos) {
      EXPECT_NE(operation.flow, ControlFlow::next) << operation.name;
    }
  }
}

TEST(Operations, HaveTheShapeOfTheirMatrixProduct) {
  using enum Element;
  const auto shape = [](const char* name) {
    const MatrixShape& s = matrix_shape(*operation_named(name));
    return std::tuple(s.m, s.n, s.stored_k(), s.blocks, s.a, s.b, s.c, s.d);
  };
  EXPECT_EQ(shape("v_mfma_f32_4x4x2bf16"), std::tuple(4U, 4U, 2U, 16U, bf16, bf16, f32, f32));
  EXPECT_EQ(shape("v_mfma_f64_4x4x4_4b_f64"), std::tuple(4U, 4U, 4U, 4U, f64, f64, f64, f64));
  EXPECT_EQ(shape("v_smfmac_f32_32x32x32_bf8_fp8"),
            std::tuple(32U, 32U, 16U, 1U, bf8, fp8, f32, f32));
  EXPECT_EQ(shape("v_wmma_bf16f32_16x16x32_bf16"),
            std::tuple(16U, 16U, 32U, 1U, bf16, bf16, f32, bf16));
  EXPECT_EQ(shape("v_wmma_scale16_f32_32x16x128_f4"),
            std::tuple(16U, 16U, 128U, 2U, fp4, fp4, f32, f32));
  EXPECT_THROW(shape("v_add_f32"), std::logic_error);
}

TEST(Operations, OnlyThoseWithoutEffectsAreWaits) {
  for (const char* name : {"s_waitcnt", "s_wait_loadcnt", "s_delay_alu", "s_clause", "s_setprio"}) {
    EXPECT_TRUE(operation_named(name)->is(OperationFlag::wait)) << name;
  }
  for (const char* name : {"s_nop", "s_sleep", "s_barrier", "s_barrier_wait", "s_sendmsg"}) {
    EXPECT_FALSE(operation_named(name)->is(OperationFlag::wait)) << name;
  }
}

std::string described(ImplicitSet uses, ImplicitSet defs) {
  const auto list = [](ImplicitSet states) {
    return states.empty() ? "nothing" : fmt::format("{}", fmt::join(names_of(states, 64), " "));
  };
  return fmt::format("uses {}; defines {}", list(uses), list(defs));
}

/// Every operation under what it uses and defines, and then under what some of its forms add.
std::string implicit_snapshot() {
  std::map<std::string, std::set<std::string_view>> groups;
  for (const Operation& operation : operations()) {
    groups["Always " + described(operation.implicit_uses, operation.implicit_defs)].insert(
        operation.name);
  }
  for (const tables::Real& real : tables::kReals) {
    const Layout& layout = tables::kLayouts[real.layout];
    if (layout.implicit_uses.empty() && layout.implicit_defs.empty()) continue;
    groups[fmt::format("In some {} forms also {}", name_of(layout.format),
                       described(layout.implicit_uses, layout.implicit_defs))]
        .insert(operations()[real.operation].name);
  }
  std::string text;
  for (const auto& [heading, names] : groups) {
    text += heading + ":\n";
    std::string line = " ";
    for (const std::string_view name : names) {
      if (line.size() + name.size() >= 100) text += std::exchange(line, " ") + '\n';
      line += fmt::format(" {}", name);
    }
    text += line + "\n\n";
  }
  return text;
}

TEST(Operations, KeepTheirImplicitOperands) {
  std::stringstream committed;
  committed << std::ifstream(IMPLICIT_SNAPSHOT).rdbuf();
  const std::string current = implicit_snapshot();
  if (current == committed.str()) return;
  const std::string path = ::testing::TempDir() + "implicit_operands.txt";
  std::ofstream(path) << current;
  FAIL() << "Implicit operands changed. If that is meant, copy " << path
         << " to " IMPLICIT_SNAPSHOT;
}

}  // namespace
}  // namespace gfxsim::isa
