// With XNACK, a run of memory instructions of one kind is replayed as a whole after a page fault.

#include "isa/hazards/families.h"

namespace gfxsim::isa::hazards {

std::vector<Rule> replay_rules(const Families& f) {
  using enum InstructionSet;
  using enum Role;
  using enum Condition;

  struct Clause {
    Sets targets;
    OperationSet members;
    Evidence evidence;
  };
  const auto in_clause = [&](const Clause& clause, std::string_view id, const Match& first,
                             const Match& then, std::string_view text) -> Rule {
    return {.id = id,
            .targets = clause.targets,
            .only_with = Setting::xnack_on,
            .first = first,
            .then = then,
            .cured_by = {f.all - clause.members},
            .fix = "s_nop 0",
            .text = text,
            .evidence = clause.evidence};
  };
  const Clause scalar_clause{{gfx8, gfx10_3}, f.smem, manual("Vega ISA 7.2.1")};
  const Clause vector_clause{{gfx8, gfx10}, f.vmem, erratum("LLVM checkSoftClauseHazards")};
  const Match scalar_load = f.smem & named("s_*load_*");
  const Match vector_load = any(f.vmem_loads).unless(through_lds);
  return {
      in_clause(scalar_clause, "smem-clause-overwrite", reads(scalar_load, {address}),
                writes(f.smem, {scalar}),
                "a scalar load overwrites {}, which a replay of its clause would read again"),
      in_clause(scalar_clause, "smem-in-place-joins-clause", scalar_load,
                scalar_load.when(overwrites_address),
                "a scalar load that overwrites its own address joins a clause"),
      in_clause(scalar_clause, "smem-in-place-starts-clause", scalar_load.when(overwrites_address),
                f.smem, "a clause goes on after a scalar load that overwrites its own address"),
      in_clause(vector_clause, "vmem-clause-overwrite", reads(vector_load, {address}),
                writes(f.vmem, {vgpr}),
                "a vector load overwrites {}, which a replay of its clause would read again"),
      in_clause(vector_clause, "vmem-in-place-joins-clause", vector_load,
                vector_load.when(overwrites_address),
                "a vector load that overwrites its own address joins a clause"),
      in_clause(vector_clause, "vmem-in-place-starts-clause", vector_load.when(overwrites_address),
                f.vmem, "a clause goes on after a vector load that overwrites its own address"),
  };
}

}  // namespace gfxsim::isa::hazards
