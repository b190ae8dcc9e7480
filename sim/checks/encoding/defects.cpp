#include "sim/checks/encoding/defects.h"

#include "decoder/printer.h"
#include "sim/checks/encoding/judges.h"

namespace gfxsim::sim::encoding {
namespace {

void report_cause(const IllegalWords& illegal, const isa::Target& target, Report& report) {
  using enum IllegalWords::Cause;
  switch (illegal.cause) {
    case unknown_opcode:
      return report.add("illegal-instruction",
                        "control reaches the word {:08X}, which is no {} instruction",
                        illegal.words.front(), target.name);
    case reserved_operand:
      return report.add("reserved-operand", "{} of {} has the code {}, which is no operand on {}",
                        describe(illegal.field), illegal.descriptor->mnemonic(), illegal.selector,
                        target.name);
    case missing_form:
      return report.add("form-not-allowed", "this encoding of {} has no {} form on {}",
                        illegal.descriptor->mnemonic(), illegal.form, target.name);
    case pair_in_wave64:
      return report.add("vopd-wave64", "two operations issue together only in wave32");
  }
}

}  // namespace

Finding finding_of(const Defect& defect, const isa::Target& target) {
  std::vector<Finding> findings;
  Report report(findings);
  if (const auto* illegal = std::get_if<IllegalWords>(&defect)) {
    report_cause(*illegal, target, report);
    findings[0].place.offset = illegal->offset;
    findings[0].instruction = fmt::format(".long {:#010x}", fmt::join(illegal->words, ", "));
  } else {
    const auto& dead_end = std::get<DeadEnd>(defect);
    report.add("leaves-code", "{}", dead_end.description());
    findings[0].place.offset = dead_end.offset;
    if (dead_end.instruction) findings[0].instruction = decoder::to_text(*dead_end.instruction);
  }
  return std::move(findings[0]);
}

}  // namespace gfxsim::sim::encoding
