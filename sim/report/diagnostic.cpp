#include "sim/report/diagnostic.h"

#include <algorithm>
#include <utility>

#include "sim/support/text.h"

namespace gfxsim::sim {
namespace {

std::string context_of(const CodeObject& code, uint64_t address) {
  constexpr uint64_t kBefore = 12;
  constexpr uint64_t kAfter = 16;
  const Segment* segment = code.segment_at(address);
  if (segment == nullptr) return "";
  const std::string_view bytes = as_text(segment->contents);
  const uint64_t at = std::min<uint64_t>(address - segment->address, bytes.size());
  const uint64_t before = std::min(at, kBefore);
  return digest(bytes.substr(at - before, before + kAfter));
}

}  // namespace

std::string_view name_of(FaultKind kind) {
  switch (kind) {
    using enum FaultKind;
    case address: return "address";
    case illegal_instruction: return "illegal-instruction";
    case unsupported_instruction: return "unsupported-instruction";
    case trap: return "trap";
    case deadlock: return "deadlock";
    case instruction_limit: break;
  }
  return "instruction-limit";
}

std::string_view name_of(Expansion::Kind kind) {
  switch (kind) {
    using enum Expansion::Kind;
    case inlined: return "inlined";
    case macro: return "macro";
    case repeat: return "repeat";
    case include: break;
  }
  return "include";
}

std::string describe(const Expansion& expansion) {
  switch (expansion.kind) {
    using enum Expansion::Kind;
    case inlined: return expansion.name.empty() ? "inlined" : "in " + expansion.name + ", inlined";
    case macro: return "in the macro " + expansion.name + ", used";
    case repeat: return "repeated by " + expansion.name;
    case include: break;
  }
  return "included";
}

std::string describe_wave(const Place& place) {
  const std::string lane = place.lane ? fmt::format(", lane {}", *place.lane) : "";
  return fmt::format("workgroup ({}), wave {}{}", fmt::join(place.workgroup, ", "), place.wave,
                     lane);
}

std::string describe_waits(const Finding& finding) {
  if (!finding.waits || finding.waits->counts_pending) return "";
  return fmt::format("{} needed, {} present", finding.waits->needed, finding.waits->present);
}

Origin Locator::origin(const Kernel& kernel) const {
  return {input_, code_.target_id.text(), kernel.name};
}

Location Locator::locate(const Kernel& kernel, int64_t offset) {
  if (!lines_) lines_.emplace(code_);
  Location location{.address = kernel.entry + static_cast<uint64_t>(offset)};
  location.source = lines_->find(location.address);
  location.expansions = lines_->expansions(location.address);
  // Clang makes an OpenCL kernel call its own body, which is no call that the user wrote.
  std::erase_if(location.expansions, [&](const Expansion& expansion) {
    return expansion.kind == Expansion::Kind::inlined && expansion.name == kernel.name;
  });
  if (code_.assembly != nullptr) location.assembler_line = lines_->find_in_dwarf(location.address);
  const CodeSymbol* function = code_.function_at(location.address);
  if (function != nullptr && function->address != kernel.entry) {
    location.callee = demangle(function->name);
  }
  return location;
}

Diagnostic Locator::diagnose(const Kernel& kernel, Finding finding) {
  Diagnostic diagnostic{.origin = origin(kernel), .consumer = locate(kernel, finding.place.offset)};
  if (finding.producer) diagnostic.producer = locate(kernel, finding.producer->place.offset);
  diagnostic.context = context_of(code_, diagnostic.consumer.address);
  diagnostic.finding = std::move(finding);
  return diagnostic;
}

Report Locator::report_launch(const Kernel& kernel, LaunchResult result) {
  Report report;
  for (Finding& finding : std::exchange(result.findings, {})) {
    report.diagnostics.push_back(diagnose(kernel, std::move(finding)));
  }
  Location fault = result.fault ? locate(kernel, result.fault->place.offset) : Location{};
  report.run = {origin(kernel), std::move(result), std::move(fault)};
  return report;
}

}  // namespace gfxsim::sim
