#include "cli/words.h"

#include <algorithm>
#include <charconv>

#include "isa/error.h"
#include "isa/names.h"

namespace gfxsim::cli {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

template <class Number>
std::vector<Number> parse_hexadecimals(std::string_view list, std::string_view noun) {
  constexpr std::string_view kSeparators = " \t\r,";
  std::vector<Number> numbers;
  for (size_t at = 0; (at = list.find_first_not_of(kSeparators, at)) != kNowhere;) {
    const std::string_view text = list.substr(at, list.find_first_of(kSeparators, at) - at);
    const std::string_view digits = isa::without_prefix(text, "0x");
    const char* const last = digits.data() + digits.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): `last` gives the size
    const auto [end, error] = std::from_chars(digits.data(), last, numbers.emplace_back(), 16);
    if (error != std::errc() || end != last || digits.size() > 2 * sizeof(Number)) {
      throw InputError("'{}' is not {}", text.substr(0, 40), noun);
    }
    at += text.size();
  }
  return numbers;
}

std::vector<uint32_t> words_of_bytes(std::string_view list) {
  const auto bytes = parse_hexadecimals<uint8_t>(list, "a hexadecimal byte");
  if (bytes.size() % 4 != 0) throw InputError("{} bytes are not whole words", bytes.size());
  std::vector<uint32_t> words(bytes.size() / 4);
  for (size_t i = 0; i < bytes.size(); ++i) words[i / 4] |= uint32_t{bytes[i]} << 8 * (i % 4);
  return words;
}

/// Recognises what a disassembly has between its instructions: headings, labels and runs of zeros.
bool is_between_instructions(std::string_view line) {
  line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
  return line.ends_with(':') || line.ends_with("\t...") ||
         line.find(":\tfile format ") != kNowhere || line.find(":\tcode for ") != kNowhere;
}

std::vector<uint32_t> words_of_line(std::string_view line) {
  if (const size_t colon = line.find(':', line.find("//")); colon != kNowhere) {
    line = line.substr(colon + 1);  // after `// ADDRESS:`
    line = line.substr(0, line.find_first_of("<;"));
  } else if (const size_t bytes = line.rfind("[0x"); bytes != kNowhere) {
    return words_of_bytes(line.substr(bytes + 1, line.find(']', bytes) - bytes - 1));
  } else if (is_between_instructions(line)) {
    return {};
  }
  return parse_hexadecimals<uint32_t>(line, "a 32-bit hexadecimal word");
}

}  // namespace

std::vector<uint32_t> parse_words(std::string_view text) {
  std::vector<uint32_t> words;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::vector<uint32_t> more = words_of_line(line);
    words.insert(words.end(), more.begin(), more.end());
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return words;
}

}  // namespace gfxsim::cli
