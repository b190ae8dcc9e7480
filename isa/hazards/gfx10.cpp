// GFX10 resolves data dependencies in hardware. These are its errata.

#include "isa/hazards/families.h"

namespace gfxsim::isa::hazards {
namespace {

using enum InstructionSet;
using enum Role;
using enum Condition;

constexpr Sets kGfx10_1{gfx10, gfx10_3};

}  // namespace

std::vector<Rule> gfx10_rules(const Families& f) {
  // An access that has finished has read its SGPRs too.
  const auto sgpr_overwrite = [&](std::string_view id, const OperationSet& access,
                                  Condition finished, std::string_view text) -> Rule {
    return {.id = id,
            .targets = kGfx10_1,
            .first = reads(access, {scalar}),
            .then = writes(f.salu | f.smem, {scalar}).only(named_operand),
            .cured_by = {f.valu, f.dependency_wait.when(no_vm_vsrc), f.counter_wait.when(no_counts),
                         f.counter_wait.when(finished)},
            .fix = "s_waitcnt_depctr depctr_vm_vsrc(0)",
            .text = text,
            .evidence = erratum("LLVM fixVMEMtoScalarWriteHazards")};
  };
  const OperationSet not_flat = f.vmem - f.flat;
  const OperationSet stores = not_flat & named("*_store_* image_store");
  const auto across_branch = [&](std::string_view id, const OperationSet& first,
                                 const OperationSet& then, std::string_view text) -> Rule {
    return {.id = id,
            .targets = kGfx10_1,
            .first = first,
            .via = named("s_branch s_cbranch_*"),
            .then = then,
            .cured_by = {f.lds | not_flat, f.jumps, f.counter_wait.when(no_vscnt)},
            .fix = "s_waitcnt_vscnt null, 0x0",
            .text = text,
            .evidence = erratum("LLVM fixLdsBranchVmemWARHazard")};
  };
  const OperationSet sopp =
      named(
          "s_nop s_sleep s_wakeup s_branch s_cbranch_* s_barrier s_sendmsg s_sendmsghalt s_trap "
          "s_sethalt s_setkill s_round_mode s_denorm_mode s_icache_inv") |
      flagged(OperationFlag::wait);
  return {
      sgpr_overwrite("load-sgpr-overwrite", f.vmem_loads - f.flat, no_vmcnt,
                     "a scalar instruction overwrites {} while a vector load may still read it"),
      sgpr_overwrite("store-sgpr-overwrite", stores, no_vscnt,
                     "a scalar instruction overwrites {} while a vector store may still read it"),
      sgpr_overwrite("lds-sgpr-overwrite", f.lds, no_lgkmcnt,
                     "a scalar instruction overwrites {} while an LDS access may still read it"),
      sgpr_overwrite(
          "vmem-sgpr-overwrite", f.flat | (not_flat - f.vmem_loads - stores), no_counts,
          "a scalar instruction overwrites {} while a flat access or an atomic may still read it"),
      {.id = "smem-sgpr-overwrite",
       .targets = kGfx10_1,
       .first = reads(f.smem, {scalar}),
       .then = writes(f.valu, {scalar}),
       .cured_by = {f.salu - sopp, f.counter_wait.when(no_lgkmcnt)},
       .fix = "s_mov_b32 null, 0",
       .text =
           "a VALU instruction overwrites {} while a scalar memory instruction may still read it",
       .evidence = erratum("LLVM fixSMEMtoVectorWriteHazards")},
      {.id = "exec-overwrite",
       .targets = kGfx10_1,
       .first = reads(f.all - f.valu, {exec}),
       .then = writes(f.valu, {exec}),
       .cured_by = {writes(f.valu, {scalar}),
                    named(
                        "v_add_co_* v_sub_co_* v_subrev_co_* v_mad_*64_*32 v_div_scale_* v_cmp_*"),
                    f.dependency_wait.when(no_sa_sdst)},
       .fix = "s_waitcnt_depctr depctr_sa_sdst(0)",
       .text = "a VALU instruction overwrites EXEC while another unit may still read it",
       .evidence = erratum("LLVM fixVcmpxExecWARHazard")},
      {.id = "cmpx-before-permlane",
       .targets = kGfx10_1,
       .first = named("v_cmpx_*"),
       .then = f.permlane,
       .cured_by = {f.valu - f.v_nop},
       .fix = "v_mov_b32 {0}, {0}",
       .text = "v_permlane is the first VALU instruction after v_cmpx; v_nop does not count",
       .evidence = manual("RDNA1 ISA 6.10, LLVM fixVcmpxPermlaneHazards")},
      across_branch("lds-branch-vmem", f.lds, not_flat,
                    "a vector memory access may overtake an LDS access before a branch"),
      across_branch("vmem-branch-lds", not_flat, f.lds,
                    "an LDS access may overtake a vector memory access before a branch"),
      {.id = "long-image-before-buffer",
       .targets = kGfx10_1,
       .first = any(f.images).when(long_address),
       .then = any(f.buffers).when(offset_bit_1_or_2),
       .needs = f.wait_states(1),
       .text =
           "a buffer access with bit 1 or 2 of its offset set follows a long NSA image instruction",
       .evidence = erratum("LLVM checkNSAtoVMEMHazard")},
      {.id = "float-atomic-before-denorm-mode",
       .targets = {gfx10, gfx11},
       .first = f.vmem & named("*_atomic_*_f32 *_atomic_*_f64 image_atomic_f*"),
       .then = named("s_denorm_mode"),
       .needs = f.wait_states(3),
       .cured_by = {f.valu, f.counter_wait},
       .text = "s_denorm_mode comes too soon after a floating-point atomic",
       .evidence = llvm_only("checkFPAtomicToDenormModeHazard")},
  };
}

}  // namespace gfxsim::isa::hazards
