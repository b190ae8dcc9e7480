// On gfx908 a matrix product's result goes to AGPRs, which only v_accvgpr_read and v_accvgpr_write
// reach. A figure in braces is for a producer of 2, 4, 8 and 16 passes.

#include "isa/hazards/families.h"

namespace gfxsim::isa::hazards {

std::vector<Rule> cdna1_rules(const Families& f) {
  using enum InstructionSet;
  using enum Role;
  constexpr Sets kCdna1{gfx908, gfx90a};
  constexpr Evidence kManual = manual("CDNA1 ISA 7.2");

  const OperationSet acc_read = named("v_accvgpr_read_b32");
  const OperationSet acc_write = named("v_accvgpr_write_b32");
  const Match result = writes(f.mfma, {agpr});
  return {
      {.id = "exec-before-accumulator",
       .targets = kCdna1,
       .first = writes(f.valu, {exec}),
       .then = f.mfma | acc_write,
       .needs = f.wait_states(4),
       .text = "an MFMA or v_accvgpr_write comes too soon after a VALU instruction wrote EXEC",
       .evidence = kManual,
       .exemptions = {f.rewritten_by_salu}},
      {.id = "vgpr-before-accumulator",
       .targets = kCdna1,
       .first = writes(f.valu, {vgpr}),
       .then = reads(f.mfma | acc_write, {vgpr}),
       .needs = f.wait_states(2),
       .text = "an MFMA or v_accvgpr_write reads {} too soon after a VALU instruction wrote it",
       .evidence = kManual},
      {.id = "agpr-before-addend",
       .targets = kCdna1,
       .first = result,
       .then = reads(f.mfma, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states(2),
       .text = "an MFMA adds to {} too soon after another wrote an overlapping tile",
       .evidence = kManual},
      {.id = "agpr-before-factor",
       .targets = kCdna1,
       .first = result,
       .then = reads(f.mfma, {factor}),
       .needs = f.wait_states(4),
       .text = "an MFMA multiplies {} too soon after another wrote it",
       .evidence = kManual},
      {.id = "mfma-before-accvgpr-read",
       .targets = kCdna1,
       .first = result,
       .then = reads(acc_read, {agpr}),
       .needs = f.wait_states({4, 0, 10, 18}),
       .ended_by = result,
       .text = "v_accvgpr_read reads {} before the MFMA that writes it has finished",
       .evidence = kManual,
       .exemptions = {queued_behind(f.mfma)}},
      {.id = "mfma-before-accvgpr-write",
       .targets = kCdna1,
       .first = result,
       .then = writes(acc_write, {agpr}),
       .needs = f.wait_states({1, 0, 7, 15}),
       .ended_by = result,
       .text = "v_accvgpr_write overwrites {} before the MFMA that writes it has finished",
       .evidence = kManual,
       .exemptions = {queued_behind(f.mfma)}},
      {.id = "addend-before-accvgpr-write",
       .targets = kCdna1,
       .first = reads(f.mfma, {addend}),
       .then = writes(acc_write, {agpr}),
       .needs = f.wait_states({0, 0, 5, 13}),
       .ended_by = reads(f.mfma, {addend}),
       .text = "v_accvgpr_write overwrites {} before the MFMA that adds to it has read it",
       .evidence = kManual,
       .exemptions = {queued_behind(f.mfma)}},
      {.id = "accvgpr-write-before-addend",
       .targets = kCdna1,
       .first = writes(acc_write, {agpr}),
       .then = reads(f.mfma, {addend}),
       .needs = f.wait_states(1),
       .text = "an MFMA adds to {} right after v_accvgpr_write wrote it",
       .evidence = kManual},
      {.id = "accvgpr-write-before-read",
       .targets = kCdna1,
       .first = writes(acc_write, {agpr}),
       .then = reads(f.mfma | acc_read, {agpr}).except({addend}),
       .needs = f.wait_states(3),
       .text = "{} is multiplied or copied too soon after v_accvgpr_write wrote it",
       .evidence = kManual},
      {.id = "accvgpr-read-before-memory",
       .targets = kCdna1,
       .first = writes(acc_read, {vgpr}),
       .then = reads(f.memory, {vgpr}),
       .needs = f.wait_states(2),
       .text = "a memory instruction reads {} too soon after v_accvgpr_read wrote it",
       .evidence = llvm_only("checkMAILdStHazards")},
      {.id = "vgpr-accvgpr-memory",
       .targets = kCdna1,
       .first = writes(f.valu - f.mfma - acc_read - acc_write, {vgpr}),
       .via = acc_read | acc_write,
       .then = reads(f.memory, {vgpr}),
       .needs = f.wait_states(2),
       .text = "only an AGPR move lies between a VALU write of {} and the memory instruction that "
               "reads it",
       .evidence = llvm_only("checkMAILdStHazards")},
  };
}

}  // namespace gfxsim::isa::hazards
