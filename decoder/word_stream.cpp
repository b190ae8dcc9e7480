#include "decoder/word_stream.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "decoder/shrink.h"

namespace gfxsim::decoder {

void decode_all(const Decoder& decoder, std::span<const uint32_t> words, bool shrink,
                const std::function<void(const Decoded&)>& visit) {
  uint8_t vgpr_msb = 0;
  while (!words.empty()) {
    Instruction instruction;
    const DecodeStatus status = decoder.decode(words, instruction);
    Decoded decoded{words.first(1), "invalid"};
    if (status == DecodeStatus::truncated) decoded = {words, "truncated"};
    if (status == DecodeStatus::ok) {
      instruction.set_vgpr_msb(vgpr_msb);
      vgpr_msb = instruction.vgpr_msb_after();
      decoded = {words.first(instruction.words().size()), "",
                 shrink ? decoder::shrink(instruction).value_or(instruction) : instruction};
    }
    visit(decoded);
    words = words.subspan(decoded.words.size());
  }
}

std::string text_of(const Decoded& decoded) {
  if (decoded.error.empty()) return to_text(decoded.instruction);
  return fmt::format(".long {:#010x}", fmt::join(decoded.words, ", "));
}

InstructionFacts facts_of(const Decoded& decoded) {
  if (!decoded.error.empty()) {
    return {text_of(decoded), decoded.error, static_cast<unsigned>(decoded.words.size_bytes())};
  }
  const Instruction& instruction = decoded.instruction;
  const Descriptor& descriptor = instruction.descriptor();
  return {.text = text_of(decoded),
          .size = static_cast<unsigned>(instruction.words().size_bytes()),
          .opcode = descriptor.opcode,
          .operation = instruction.operation().name,
          .format = isa::name_of(descriptor.format),
          .modifier = isa::name_of(descriptor.modifier),
          .implicit_uses = isa::names_of(instruction.implicit_uses(), instruction.wave_size()),
          .implicit_defs = isa::names_of(instruction.implicit_defs(), instruction.wave_size()),
          .constant_bus = constant_bus_use(instruction)};
}

std::string to_json(const InstructionFacts& facts) {
  nlohmann::ordered_json json{{"text", facts.text}, {"size", facts.size}};
  if (!facts.error.empty()) {
    json["error"] = facts.error;
    return json.dump();
  }
  json["format"] = facts.format;
  json["modifier"] = facts.modifier;
  json["implicit_uses"] = facts.implicit_uses;
  json["implicit_defs"] = facts.implicit_defs;
  json["constant_bus"] = {{"used", facts.constant_bus.used}, {"limit", facts.constant_bus.limit}};
  return json.dump();
}

}  // namespace gfxsim::decoder
