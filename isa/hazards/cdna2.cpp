// Matrix and dot products from CDNA2. A figure in braces is for 2, 4, 8 and 16 passes.

#include <algorithm>

#include "isa/hazards/families.h"

namespace gfxsim::isa::hazards {
namespace {

using enum InstructionSet;
using enum Role;

constexpr Sets kCdna2{gfx90a, gfx9_4};
constexpr Sets kFromCdna2{gfx90a};
constexpr Sets kFromCdna3{gfx9_4};

constexpr Evidence kManual2 = manual("CDNA2 ISA 7.2");
constexpr Evidence kManual3 = manual("CDNA3 ISA 7.5");
constexpr Evidence kManual3And4 = manual("CDNA3 ISA 7.5, LLVM checkMAIHazards90A");
constexpr Evidence kManual2AndLlvm = manual("CDNA2 ISA 7.2, LLVM checkMAIHazards90A");
constexpr Evidence kLlvmOnly = llvm_only("checkMAIVALUHazards");

constexpr Roles kVector{vgpr, agpr};

/// What comes before an MFMA, and what dot products and f64 products hold up.
std::vector<Rule> neighbour_rules(const Families& f, const OperationSet& dgemm) {
  const Match dot_result = writes(f.dot, {vgpr});
  return {
      {.id = "exec-before-mfma",
       .targets = kFromCdna2,
       .first = writes(f.valu, {exec}),
       .then = f.mfma,
       .needs = f.wait_states(4),
       .text = "an MFMA comes too soon after a VALU instruction wrote EXEC",
       .evidence = kManual2,
       .exemptions = {f.rewritten_by_salu}},
      {.id = "valu-before-mfma",
       .targets = kFromCdna2,
       .first = writes(f.valu - f.mfma - f.dot, kVector),
       .then = reads(f.mfma, kVector),
       .needs = f.wait_states(2),
       .text = "an MFMA reads {} too soon after a VALU instruction wrote it",
       .evidence = kManual2},
      {.id = "dot-before-factor",
       .targets = kFromCdna2,
       .first = dot_result,
       .then = reads(f.dot, {factor}),
       .relation = Relation::same_operation,
       .needs = f.wait_states(3),
       .ended_by = dot_result,
       .text = "a dot product multiplies {} too soon after one of its kind wrote it",
       .evidence = kManual3},
      {.id = "dot-before-other",
       .targets = kFromCdna2,
       .first = dot_result,
       .then = touches(f.valu | f.memory, {vgpr}),
       .relation = Relation::other_operation,
       .needs = f.wait_states(3),
       .ended_by = dot_result,
       .text = "another kind of instruction uses {} too soon after a dot product wrote it",
       .evidence = kManual3},
      {.id = "dgemm-before-fma-f64",
       .targets = kFromCdna2,
       .first = dgemm,
       .then = named("v_fma_f64 v_fmac_f64"),
       .needs = f.wait_states(2),
       .text = "an f64 multiply-add comes too soon after an f64 MFMA",
       .evidence = kLlvmOnly},
      {.id = "vgpr-dgemm-memory",
       .targets = kCdna2,
       .first = writes(f.valu - f.mfma, kVector),
       .via = dgemm,
       .then = reads(f.memory, kVector),
       .needs = f.wait_states(2),
       .text = "only an f64 MFMA lies between a VALU write of {} and the memory instruction that "
               "reads it",
       .evidence = erratum("LLVM checkMAIVALUHazards")},
  };
}

/// From gfx90a. A later product waits for an earlier one, and so takes its place as the producer.
std::vector<Rule> result_rules(const Families& f, const OperationSet& dgemm) {
  const OperationSet narrow = f.mfma - dgemm;
  const OperationSet sgemm = named("v_mfma_f32_*_f32");  // a unit of its own from CDNA3
  const OperationSet xdl = narrow - sgemm;
  const OperationSet others = (f.valu - f.mfma) | f.memory;
  const Match result = writes(f.mfma, kVector);
  const Exemption by_load =
      for_consumer(writes(f.memory, kVector), "a load overwrites it, which the manual leaves out");
  return {
      // ---- Into the addend of another product
      {.id = "xdl-before-same-addend",
       .targets = kFromCdna3,
       .first = writes(xdl, kVector),
       .then = reads(f.mfma, {addend}),
       .relation = Relation::same_tuple,
       .needs = f.wait_states({2, 0, 0, 0}),
       .ended_by = result,
       .text = "an MFMA adds to {} too soon after a 2-pass XDL MFMA wrote it",
       .evidence = kManual3},
      {.id = "sgemm-before-same-addend",
       .targets = kFromCdna3,
       .first = writes(sgemm, kVector),
       .then = reads(sgemm, {addend}),
       .relation = Relation::same_tuple,
       .needs = f.wait_states({2, 0, 0, 0}),
       .ended_by = result,
       .text = "an f32 MFMA adds to {} too soon after a 2-pass one wrote it",
       .evidence = manual("CDNA4 ISA 7.6, LLVM checkMAIHazards90A")},
      {.id = "dgemm-before-same-addend",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = reads(dgemm, {addend}),
       .relation = Relation::same_tuple,
       .needs = f.wait_states({0, 4, 0, 0}),
       .ended_by = result,
       .text = "a 4x4x4 f64 MFMA adds to {} too soon after another wrote it",
       .evidence = kManual3},
      {.id = "mfma-before-addend",
       .targets = kCdna2,
       .first = writes(narrow, kVector),
       .then = reads(narrow, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({2, 0, 8, 16}),
       .ended_by = result,
       .text = "an MFMA adds to {} too soon after another wrote an overlapping tile",
       .evidence = kManual2AndLlvm,
       .exemptions = {queued_behind(narrow)}},
      {.id = "mfma-before-dgemm-addend",
       .targets = kCdna2,
       .first = writes(narrow, kVector),
       .then = reads(dgemm, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({3, 0, 9, 17}),
       .ended_by = result,
       .text = "an f64 MFMA adds to {} too soon after another MFMA wrote an overlapping tile",
       .evidence = kManual2AndLlvm,
       .exemptions = {queued_behind(narrow)}},
      {.id = "xdl-before-xdl-addend",
       .targets = kFromCdna3,
       .first = writes(xdl, kVector),
       .then = reads(xdl, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({3, 5, 9, 17}).from(gfx950, {4, 6, 10, 18}),
       .ended_by = result,
       .text = "an XDL MFMA adds to {} too soon after another wrote an overlapping tile",
       .evidence = kManual3And4,
       .exemptions = {queued_behind(xdl)}},
      {.id = "xdl-before-gemm-addend",
       .targets = kFromCdna3,
       .first = writes(xdl, kVector),
       .then = reads(sgemm | dgemm, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({3, 5, 9, 17}).from(gfx950, {3, 6, 10, 18}),
       .ended_by = result,
       .text = "an f32 or f64 MFMA adds to {} too soon after an XDL MFMA wrote an overlapping tile",
       .evidence = kManual3And4,
       .exemptions = {queued_behind(xdl)}},
      {.id = "sgemm-before-gemm-addend",
       .targets = kFromCdna3,
       .first = writes(sgemm, kVector),
       .then = reads(sgemm | dgemm, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({2, 4, 8, 16}),
       .ended_by = result,
       .text = "an f32 or f64 MFMA adds to {} too soon after an f32 MFMA wrote an overlapping tile",
       .evidence = kManual3,
       .exemptions = {queued_behind(sgemm)}},
      {.id = "sgemm-before-xdl-addend",
       .targets = {gfx9_4, gfx950},
       .first = writes(sgemm, kVector),
       .then = reads(xdl, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({2, 4, 8, 16}),
       .ended_by = result,
       .text = "an XDL MFMA adds to {} too soon after an f32 MFMA wrote an overlapping tile",
       .evidence = kManual3,
       .exemptions = {queued_behind(sgemm)}},
      {.id = "dgemm-before-dgemm-addend",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = reads(dgemm, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({0, 4, 9, 17}),
       .ended_by = result,
       .text = "an f64 MFMA adds to {} too soon after another wrote an overlapping tile",
       .evidence = kManual3And4},
      {.id = "dgemm-before-sgemm-addend",
       .targets = kFromCdna3,
       .first = writes(dgemm, kVector),
       .then = reads(sgemm, {addend}),
       .relation = Relation::other_tuple,
       .needs = f.wait_states({0, 4, 9, 17}),
       .ended_by = result,
       .text = "an f32 MFMA adds to {} too soon after an f64 MFMA wrote an overlapping tile",
       .evidence = kManual3And4},

      // ---- Into a factor, or out of the matrix unit
      {.id = "xdl-result",
       .targets = kFromCdna2,
       .first = writes(xdl, kVector),
       .then = touches(others, kVector),
       .needs = f.wait_states({5, 7, 11, 19}).from(gfx950, {5, 8, 12, 20}),
       .ended_by = result,
       .text = "{} is used before the MFMA that writes it has finished",
       .evidence = manual("CDNA3 ISA 7.5, LLVM checkMAIVALUHazards"),
       .exemptions = {by_load, queued_behind(xdl)}},
      {.id = "xdl-before-factor",
       .targets = kFromCdna2,
       .first = writes(xdl, kVector),
       .then = reads(f.mfma, {factor, scale}),
       .needs = f.wait_states({5, 7, 11, 19}).from(gfx950, {5, 8, 12, 20}),
       .ended_by = result,
       .text = "an MFMA multiplies {} before the MFMA that writes it has finished",
       .evidence = kManual3And4,
       .exemptions = {queued_behind(xdl)}},
      {.id = "sgemm-result",
       .targets = kFromCdna2,
       .first = writes(sgemm, kVector),
       .then = touches(others, kVector),
       .needs = f.wait_states({5, 7, 11, 19}).from(gfx9_4, {4, 6, 10, 18}),
       .ended_by = result,
       .text = "{} is used before the f32 MFMA that writes it has finished",
       .evidence = manual("CDNA3 ISA 7.5, LLVM checkMAIVALUHazards"),
       .exemptions = {by_load, queued_behind(sgemm)}},
      {.id = "sgemm-before-factor",
       .targets = kFromCdna2,
       .first = writes(sgemm, kVector),
       .then = reads(f.mfma, {factor, scale}),
       .needs = f.wait_states({5, 7, 11, 19}).from(gfx9_4, {4, 6, 10, 18}),
       .ended_by = result,
       .text = "an MFMA multiplies {} before the f32 MFMA that writes it has finished",
       .evidence = kManual3And4,
       .exemptions = {queued_behind(sgemm)}},
      {.id = "dgemm-before-valu",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = reads(f.valu, kVector).except({addend}),
       .needs = f.wait_states({0, 6, 11, 19}),
       .ended_by = result,
       .text = "{} is read before the f64 MFMA that writes it has finished",
       .evidence = manual("CDNA2 ISA 7.2, CDNA4 ISA 7.6")},
      {.id = "dgemm-before-memory",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = reads(f.memory, kVector),
       .needs = f.wait_states({0, 9, 18, 18}),
       .ended_by = result,
       .text = "a memory instruction reads {} before the f64 MFMA that writes it has finished",
       .evidence = manual("CDNA4 ISA 7.6")},
      {.id = "dgemm-result-overwrite",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = writes(f.valu - f.mfma, kVector),
       .needs = f.wait_states({0, 6, 11, 19}),
       .ended_by = result,
       .text = "a VALU instruction overwrites {} before the f64 MFMA that writes it has finished",
       .evidence = manual("CDNA2 ISA 7.2, CDNA4 ISA 7.6")},
      {.id = "dgemm-result-reload",
       .targets = kFromCdna2,
       .first = writes(dgemm, kVector),
       .then = writes(f.memory, kVector),
       .needs = f.wait_states({0, 6, 11, 11}),
       .ended_by = result,
       .text = "a load overwrites {} before the f64 MFMA that writes it has finished",
       .evidence = kLlvmOnly},

      // ---- Over an addend
      {.id = "xdl-addend-overwrite",
       .targets = kFromCdna2,
       .first = reads(xdl, {addend}),
       .then = writes(others, kVector),
       .needs = f.wait_states({1, 3, 7, 15}),
       .ended_by = reads(xdl, {addend}),
       .text = "{} is overwritten before the MFMA that adds to it has read it",
       .evidence = kManual3,
       .exemptions = {by_load, queued_behind(xdl)}},
      {.id = "sgemm-addend-overwrite",
       .targets = kCdna2,
       .first = reads(sgemm, {addend}),
       .then = writes(others, kVector),
       .needs = f.wait_states({1, 3, 7, 15}),
       .ended_by = reads(narrow, {addend}),
       .text = "{} is overwritten before the f32 MFMA that adds to it has read it",
       .evidence = manual("CDNA2 ISA 7.2, LLVM checkMAIVALUHazards"),
       .exemptions = {by_load, queued_behind(sgemm)}},
  };
}

}  // namespace

std::vector<Rule> cdna2_rules(const Families& f) {
  const OperationSet dgemm = named("v_mfma_f64_*");
  std::vector<Rule> all = neighbour_rules(f, dgemm);
  std::ranges::move(result_rules(f, dgemm), std::back_inserter(all));
  return all;
}

}  // namespace gfxsim::isa::hazards
