#include "cli/decode_command.h"

#include <array>
#include <cstdio>
#include <utility>

#include "cli/text.h"
#include "cli/words.h"
#include "decoder/word_stream.h"
#include "sim/loader/bare_kernel.h"
#include "sim/loader/input_file.h"
#include "sim/loader/text_file.h"

namespace gfxsim::cli {
namespace {

std::string read_standard_input() {
  std::string bytes;
  std::array<char, 1 << 16> chunk;
  while (bytes.size() <= sim::kMaxTextBytes && std::feof(stdin) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stdin));
    if (std::ferror(stdin) != 0) sim::throw_system_error("cannot read");
  }
  return sim::read_text(std::as_bytes(std::span(bytes)));
}

std::vector<uint32_t> words_of(const DecodeRequest& request) {
  if (request.words.empty()) {
    return sim::naming_file("standard input", [] { return parse_words(read_standard_input()); });
  }
  return parse_words(fmt::to_string(fmt::join(request.words, "\n")));
}

std::string line_for(const decoder::Decoded& decoded, bool json) {
  if (json) return decoder::to_json(decoder::facts_of(decoded));
  if (decoded.error.empty()) return decoder::text_of(decoded);
  return fmt::format("{} ; {}", decoder::text_of(decoded), decoded.error);
}

}  // namespace

ExitStatus execute(const DecodeRequest& request) {
  constexpr size_t kFlushBytes = 1 << 16;
  const isa::Target& target = *request.target.target;
  const decoder::Decoder decoder(target, sim::choose_wave_size(target, request.wave64));
  const std::vector<uint32_t> words = words_of(request);

  ExitStatus status = ExitStatus::ok;
  std::string lines;
  decoder::decode_all(decoder, words, request.shrink, [&](const decoder::Decoded& decoded) {
    if (!decoded.error.empty()) status = ExitStatus::findings;
    lines += line_for(decoded, request.json) + '\n';
    if (lines.size() > kFlushBytes) print_result(std::exchange(lines, {}));
  });
  print_result(lines);
  return status;
}

}  // namespace gfxsim::cli
