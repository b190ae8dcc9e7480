#include "sim/checks/encoding/illegal_encodings.h"

#include <algorithm>

#include "decoder/operand_sizes.h"
#include "sim/checks/encoding/judges.h"

namespace gfxsim::sim {
namespace {

using decoder::DecodeStatus;
using decoder::Descriptor;
using decoder::Words;
using encoding::Report;

constexpr unsigned kZeroSelector = 128;

/// The form that a selector in src0 asks for, with a further word.
std::string_view form_selected_by(unsigned selector) {
  switch (selector) {
    case 0xe9:
    case 0xea: return "DPP8";
    case 0xf9: return "SDWA";
    case 0xfa: return "DPP";
    default: return "";
  }
}

bool fits(const Descriptor& descriptor, const Words& words) {
  const decoder::Pattern pattern(descriptor);
  for (unsigned i = 0; i < pattern.mask.size(); ++i) {
    if ((words[i] & pattern.mask[i]) != pattern.match[i]) return false;
  }
  return true;
}

/// Reports each reserved selector, and puts one in its place that takes as many words.
void replace_reserved(const Descriptor& part, Words& words, Report& report) {
  const decoder::Machine& machine = *part.machine;
  const isa::FieldMap& fields = part.layout->fields;
  const bool takes_forms =
      part.operation->unit == isa::Unit::valu || part.operation->unit == isa::Unit::matrix;
  for (const isa::Parameter& parameter : part.operation->parameters()) {
    const isa::Bits& bits = fields[parameter.slot];
    const unsigned source = decoder::source_bit(parameter.slot);
    const bool is_vgpr =
        bits.vgpr && (fields[isa::Field::src_scalar].raw(words.data()) >> source & 1) == 0;
    if (!bits || is_vgpr || parameter.immediate != isa::Immediate::none) continue;
    const unsigned selector = bits.raw(words.data());
    if (machine.selectors[selector].kind != isa::OperandKind::none) continue;

    const std::string_view form =
        takes_forms && source == 0 && !bits.vgpr ? form_selected_by(selector) : "";
    if (form.empty()) {
      report.add("reserved-operand", "{} of {} has the code {}, which is no operand on {}",
                 encoding::describe(parameter.slot), part.mnemonic(), selector,
                 machine.target.name);
    } else {
      report.add("form-not-allowed", "this encoding of {} has no {} form on {}", part.mnemonic(),
                 form, machine.target.name);
    }
    bits.write(words.data(), form.empty() ? kZeroSelector : isa::kLiteralSelector);
  }
}

/// The length of the format that a word belongs to, whatever its opcode.
size_t format_length(const decoder::Decoder& decoder, uint32_t word) {
  size_t shortest = 0;
  for (const Descriptor& descriptor : decoder.descriptors()) {
    const isa::Layout& layout = *descriptor.layout;
    if ((word & layout.mask[0]) != layout.match[0]) continue;
    if (shortest == 0 || layout.words < shortest) shortest = layout.words;
  }
  return std::max<size_t>(shortest, 1);
}

}  // namespace

IllegalEncoding illegal_encoding(const decoder::Decoder& decoder, std::span<const uint32_t> code) {
  const size_t size = std::min<size_t>(code.size(), decoder::kMaxWords);
  Words words{};
  std::copy_n(code.begin(), size, words.begin());
  std::vector<Finding> findings;
  Report report(findings);
  decoder::Instruction mended;
  const auto decodes_with = [&](const decoder::Decoder& chosen) {
    return chosen.decode(std::span(words).first(size), mended) == DecodeStatus::ok;
  };

  const auto all = decoder.descriptors();
  const auto form = std::ranges::find_if(all, [&](const auto& each) { return fits(each, words); });
  const isa::Target& target = all.front().machine->target;
  if (form != all.end()) {
    decoder::for_each_part(*form,
                           [&](const Descriptor& part) { replace_reserved(part, words, report); });
    if (!decodes_with(decoder)) findings.clear();
  } else if (target.has_wave_size(32) && decodes_with(decoder::Decoder(target, 32))) {
    report.add("vopd-wave64", "two operations issue together only in wave32");
  }
  const size_t length =
      findings.empty() ? std::min(size, format_length(decoder, code[0])) : mended.words().size();
  if (findings.empty()) {
    report.add("illegal-instruction", "control reaches the word {:08X}, which is no {} instruction",
               code[0], target.name);
  }
  findings.front().instruction = fmt::format(".long {:#010x}", fmt::join(code.first(length), ", "));
  return {std::move(findings.front()), length};
}

}  // namespace gfxsim::sim
