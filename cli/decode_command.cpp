#include "cli/decode_command.h"

#include <charconv>
#include <iostream>
#include <utility>

#include "cli/json.h"
#include "cli/text.h"
#include "decoder/decoder.h"
#include "decoder/shrink.h"
#include "isa/names.h"
#include "sim/loader/bare_kernel.h"

namespace gfxsim::cli {
namespace {

uint32_t parse_word(std::string_view text) {
  const std::string digits(isa::without_prefix(text, "0x"));
  const char* const last = digits.data() + digits.size();
  uint32_t word = 0;
  const auto [end, error] = std::from_chars(digits.data(), last, word, 16);
  if (error != std::errc() || end != last || digits.size() > 8) {
    throw InputError("'{}' is not a 32-bit hexadecimal word", text.substr(0, 40));
  }
  return word;
}

/// A line is words, or a line of a disassembly, whose words follow `// ADDRESS:`.
void append_words(std::string_view line, std::vector<uint32_t>& words) {
  if (const size_t colon = line.find(':', line.find("//")); colon != std::string_view::npos) {
    line = line.substr(colon + 1);
    line = line.substr(0, line.find_first_of("<;"));
  }
  constexpr std::string_view kSeparators = " \t\r\n,";
  for (size_t at = 0; (at = line.find_first_not_of(kSeparators, at)) != std::string_view::npos;) {
    const std::string_view word = line.substr(at, line.find_first_of(kSeparators, at) - at);
    words.push_back(parse_word(word));
    at += word.size();
  }
}

std::vector<uint32_t> words_of(const DecodeRequest& request) {
  std::vector<uint32_t> words;
  for (const std::string& text : request.words) append_words(text, words);
  if (!request.words.empty()) return words;
  for (std::string line; std::getline(std::cin, line);) append_words(line, words);
  return words;
}

std::string undecoded_line(std::span<const uint32_t> words, std::string_view why, bool json) {
  const std::string text = fmt::format(".long {:#010x}", fmt::join(words, ", "));
  return json ? undecoded_json(text, words.size_bytes(), why) : fmt::format("{} ; {}\n", text, why);
}

}  // namespace

ExitStatus execute(const DecodeRequest& request) {
  constexpr size_t kFlushBytes = 1 << 16;
  const isa::Target& target = *request.target.target;
  const decoder::Decoder decoder(target, sim::choose_wave_size(target, request.wave64));
  const std::vector<uint32_t> words = words_of(request);

  ExitStatus status = ExitStatus::ok;
  std::string lines;
  uint8_t vgpr_msb = 0;
  for (std::span rest(words); !rest.empty();) {
    decoder::Instruction instruction;
    if (const auto result = decoder.decode(rest, instruction);
        result == decoder::DecodeStatus::ok) {
      rest = rest.subspan(instruction.words().size());
      instruction.set_vgpr_msb(vgpr_msb);
      vgpr_msb = instruction.vgpr_msb_after();
      if (request.shrink) instruction = decoder::shrink(instruction).value_or(instruction);
      lines += request.json ? instruction_json(instruction) : decoder::to_text(instruction) + '\n';
    } else {
      const bool truncated = result == decoder::DecodeStatus::truncated;
      const auto bad = truncated ? rest : rest.first(1);
      rest = rest.subspan(bad.size());
      lines += undecoded_line(bad, truncated ? "truncated" : "invalid", request.json);
      status = ExitStatus::findings;
    }
    if (lines.size() > kFlushBytes || rest.empty()) print_result(std::exchange(lines, {}));
  }
  return status;
}

}  // namespace gfxsim::cli
