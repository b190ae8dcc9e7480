#include "sim/report/ignore_comment.h"

#include <algorithm>
#include <string_view>

namespace gfxsim::sim {
namespace {

/// The space after `#` tells a comment of assembly or Python from a directive of C's preprocessor.
constexpr std::string_view kCommentMarks[] = {";", "//", "/*", "# "};

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
}

/// Removes `word` and the blanks around it, if the text starts with them.
bool take_word(std::string_view& text, std::string_view word) {
  skip_blanks(text);
  if (!text.starts_with(word)) return false;
  text.remove_prefix(word.size());
  skip_blanks(text);
  return true;
}

bool holds_only_comment(std::string_view line) {
  skip_blanks(line);
  if (line.starts_with("/*")) {
    const size_t end = line.find("*/");
    return end == std::string_view::npos ||
           line.find_first_not_of(" \t", end + 2) == std::string_view::npos;
  }
  return std::ranges::any_of(kCommentMarks, [&](auto mark) { return line.starts_with(mark); });
}

void add_names_in(std::string_view line, std::vector<std::string>& names) {
  constexpr std::string_view kTag = "gfxsim:";
  constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789-_/";
  size_t comment = line.size();
  for (const std::string_view mark : kCommentMarks) comment = std::min(comment, line.find(mark));
  line.remove_prefix(std::min(line.find(kTag, comment), line.size()));
  if (!take_word(line, kTag) || !take_word(line, "ignore")) return;
  do {
    const std::string_view name = line.substr(0, line.find_first_not_of(kNameLetters));
    if (!name.empty()) names.emplace_back(name);
    line.remove_prefix(name.size());
  } while (take_word(line, ","));
}

}  // namespace

std::vector<std::string> rules_ignored_at(unsigned line,
                                          const std::function<std::string(unsigned)>& text_of) {
  std::vector<std::string> names;
  add_names_in(text_of(line), names);
  for (; line > 1; --line) {
    const std::string above = text_of(line - 1);
    if (!holds_only_comment(above)) break;
    add_names_in(above, names);
  }
  return names;
}

}  // namespace gfxsim::sim
