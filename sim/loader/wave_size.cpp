#include "sim/loader/wave_size.h"

#include <algorithm>

#include "decoder/decoder.h"
#include "decoder/printer.h"

namespace gfxsim::sim {
namespace {

/// Positive if the instruction names all of EXEC or its high half, and negative for the low half.
int64_t vote_for_wave64(const decoder::Instruction& instruction) {
  const std::string text = decoder::to_text(instruction) + ',';
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  return int64_t{has(" exec,") || has(" exec_hi") || has("exec_b64")} -
         int64_t{has(" exec_lo") || has("exec_b32")};
}

}  // namespace

unsigned choose_wave_size(const isa::Target& target, bool wave64) {
  if (wave64 && !target.has_wave_size(64)) throw InputError("{} has no wave64", target.name);
  return !wave64 && target.has_wave_size(32) ? 32 : 64;
}

unsigned infer_wave_size(const isa::Target& target, bool wave64, Bytes instructions) {
  const unsigned usual = choose_wave_size(target, wave64);
  if (usual == 64 || !target.has_wave_size(64)) return usual;
  const decoder::Decoder decoder(target, usual);
  int64_t votes = 0;
  while (instructions.size() >= 4) {
    decoder::Words words{};
    const size_t count = std::min(instructions.size() / 4, words.size());
    std::memcpy(words.data(), instructions.data(), 4 * count);
    decoder::Instruction instruction;
    const bool is_valid =
        decoder.decode(std::span(words).first(count), instruction) == decoder::DecodeStatus::ok;
    if (is_valid) votes += vote_for_wave64(instruction);
    instructions = instructions.subspan(is_valid ? instruction.words().size_bytes() : 4);
  }
  return votes > 0 ? 64 : usual;
}

}  // namespace gfxsim::sim
