// Copies between memory and LDS. The asynchronous ones complete at once, like every instruction,
// and each workgroup of a cluster does a multicast load for itself.

#include "sim/lowering/lds.h"
#include "sim/lowering/memory.h"
#include "sim/lowering/rule.h"

namespace gfxsim::sim {
namespace {

using decoder::Role;
using isa::AccessKind;
using isa::RegisterPart;

// To an address in M0

template <unsigned kBytes, bool kSigned = false>
void load_after_m0(Builder& b) {
  isa::MemoryAccess memory = irregular_access(b, AccessKind::load, kBytes);
  memory.sign_extends = kSigned;
  load_into_lds(b, memory);
}

RULE(global_load_lds_ubyte) = load_after_m0<1>;
RULE(global_load_lds_sbyte) = load_after_m0<1, true>;
RULE(global_load_lds_ushort) = load_after_m0<2>;
RULE(global_load_lds_sshort) = load_after_m0<2, true>;
RULE(global_load_lds_dword) = load_after_m0<4>;
RULE(global_load_lds_dwordx3) = load_after_m0<12>;
RULE(global_load_lds_dwordx4) = load_after_m0<16>;
RULE(scratch_load_lds_ubyte) = global_load_lds_ubyte;
RULE(scratch_load_lds_sbyte) = global_load_lds_sbyte;
RULE(scratch_load_lds_ushort) = global_load_lds_ushort;
RULE(scratch_load_lds_sshort) = global_load_lds_sshort;
RULE(scratch_load_lds_dword) = global_load_lds_dword;

// To or from each lane's own address

/// `kKind` is what happens to global memory.
template <AccessKind kKind, unsigned kBytes>
void copy_by_lane(Builder& b) {
  constexpr bool kLoads = kKind == AccessKind::load;
  const Slot addresses =
      b.vector_register(b.instruction().operand(kLoads ? Role::data1 : Role::data));
  const ir::Access lds =
      lds_end(b, kLoads ? AccessKind::store : AccessKind::load, kBytes, addresses);
  ir::Access global = addressing(b, irregular_access(b, kKind, kBytes));
  global.mask = lds.mask;
  const Slot rows = load_into_temporaries(b, kLoads ? global : lds);
  emit_store(b, kLoads ? lds : global, RegisterPart::whole, rows);
}

RULE(global_load_async_to_lds_b8) = copy_by_lane<AccessKind::load, 1>;
RULE(global_load_async_to_lds_b32) = copy_by_lane<AccessKind::load, 4>;
RULE(global_load_async_to_lds_b64) = copy_by_lane<AccessKind::load, 8>;
RULE(global_load_async_to_lds_b128) = copy_by_lane<AccessKind::load, 16>;
RULE(cluster_load_async_to_lds_b8) = global_load_async_to_lds_b8;
RULE(cluster_load_async_to_lds_b32) = global_load_async_to_lds_b32;
RULE(cluster_load_async_to_lds_b64) = global_load_async_to_lds_b64;
RULE(cluster_load_async_to_lds_b128) = global_load_async_to_lds_b128;
RULE(global_store_async_from_lds_b8) = copy_by_lane<AccessKind::store, 1>;
RULE(global_store_async_from_lds_b32) = copy_by_lane<AccessKind::store, 4>;
RULE(global_store_async_from_lds_b64) = copy_by_lane<AccessKind::store, 8>;
RULE(global_store_async_from_lds_b128) = copy_by_lane<AccessKind::store, 16>;

// Tiles of a tensor

template <AccessKind kKind>
void copy_tile(Builder& b) {
  ir::TileAddress address{};
  for (unsigned i = 0; i < address.groups.size(); ++i) {
    const bool is_given = i < b.instruction().source_count();
    address.groups[i] = is_given ? b.scalar_pair(b.instruction().source(i)) : b.constant_row(0);
  }
  b.add(new_access(b, {.kind = kKind}, address));
}

RULE(tensor_load_to_lds) = copy_tile<AccessKind::load>;
RULE(tensor_store_from_lds) = copy_tile<AccessKind::store>;

}  // namespace
}  // namespace gfxsim::sim
