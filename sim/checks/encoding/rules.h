#pragma once

#include <string_view>

#include "isa/advice.h"
#include "sim/plugin/finding.h"

namespace gfxsim::sim::encoding {

inline constexpr std::string_view kConstantBusName = "constant-bus";
inline constexpr std::string_view kOperandsName = "operands";

struct Rule {
  std::string_view id;
  std::string_view sentence;
  std::string_view fix;
  std::string_view check = kOperandsName;
};

inline constexpr Rule kRules[] = {
    {"constant-bus-limit", "A vector instruction reads one scalar value, or from GFX10 two",
     "copy a scalar source to a VGPR first", kConstantBusName},

    {"sgpr-alignment",
     "A pair of SGPRs starts at an even one, and a longer tuple at a multiple of 4",
     "move the tuple to an aligned register"},
    {"vgpr-alignment", "On CDNA from gfx90a, a tuple of VGPRs or AGPRs starts at an even one",
     "start it at an even register"},
    {"sgpr-past-file", "A scalar tuple ends inside its register file", "use lower registers"},
    {"vgpr-past-file", "A vector tuple ends inside its register file", "use lower registers"},
    {"sgpr-past-allocation", "Until GFX10, a wave has only the SGPRs that its kernel asks for",
     "raise .amdhsa_next_free_sgpr"},
    {"vgpr-past-allocation", "A wave has only the VGPRs and AGPRs that its kernel asks for",
     "raise .amdhsa_next_free_vgpr"},
    {"vgpr-past-accum-offset",
     "Where VGPRs and AGPRs share a file, the VGPRs end at the first AGPR",
     "raise .amdhsa_accum_offset"},
    {"shift-amount-in-last-vgpr",
     "On gfx90a, the amount of a 64-bit shift is not in the last allocated VGPR",
     "move the amount to another VGPR, or allocate more"},

    {"literal-not-allowed", "A literal stands only where the encoding takes one of its size",
     "move the constant to a register first"},
    {"two-literals", "An instruction has one literal", "move one of them to a register first"},
    {"vgpr-required", "Some sources take only vector registers", "copy it to a VGPR first"},
    {"scalar-required", "A lane mask, a lane select and their like are not in VGPRs",
     isa::advice::kCopyToSgpr},
    {"register-required", "Some operands cannot be a constant",
     "move the constant to a register first"},
    {"register-not-allowed", "Some operands refuse M0, EXEC, `null` or other special registers",
     "use a register that the operand takes"},
    {"lds-direct",
     "LDS_DIRECT is the first source of a plain vector instruction, until gfx90a or GFX11",
     "read LDS into a VGPR first"},
    {"reserved-operand", "An operand's code means something on the target",
     "use an operand that the target has"},
    {"hardware-register", isa::advice::kNameAnExistingRegister,
     "use one of those that `gfxsim isa` lists"},

    {"packed-sgpr-op-sel", "On GFX12.5, packed f32 reads one SGPR for both halves of a source",
     "give that source equal op_sel and op_sel_hi bits, or copy the pair to VGPRs"},
    {"accumulator-overlap",
     "An MFMA's addend of more than 4 registers is its result, or lies apart from it",
     "use the same registers for both, or separate ones"},
    {"result-overlap", "A result that is written early shares no register with a source",
     "give the result registers of its own"},

    {"vopd-bank", "The halves of a VOPD pair read each source from different VGPR banks",
     "swap or move a source, or issue the halves one by one"},
    {"vopd-destinations", "The halves of a VOPD pair write different registers",
     "give each half a destination of its own"},
    {"vopd-wave64", "VOPD needs wave32", "issue the halves one by one, or build for wave32"},

    {"form-not-allowed", "Only some operations have a DPP or an SDWA form",
     "move the source with another instruction first"},
    {"dpp-control", "A DPP control is one that the target has", "use another control"},
    {"dpp-64-bit", "A 64-bit operation takes only `row_newbcast` or `row_share`",
     isa::advice::kMoveHalvesFirst},
    {"illegal-modifier", "A modifier has a value that the operation takes",
     "remove the modifier, or give it another value"},
    {"cache-policy", "A cache policy is one that the instruction has", "use another policy"},
    {"offset-range", "Some memory instructions take no negative offset, or none at all",
     "add the offset to the address first"},

    {"illegal-instruction", "Every word that control can reach starts an instruction of the target",
     "branch around data, or build for the right target"},
    {"leaves-code", "No path runs off the end of its code, or goes to where there is none",
     isa::advice::kEndThePath},
};

/// A rule by its id. A misspelt one does not compile.
struct RuleId {
  consteval RuleId(const char* id) : rule(kRules) {  // NOLINT(google-explicit-constructor)
    while (rule->id != id) ++rule;
  }

  const Rule* rule;
};

}  // namespace gfxsim::sim::encoding
