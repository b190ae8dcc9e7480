#include "tests/sim/execution/case_file.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>

namespace gfxsim::test {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Trial parse_trial(const std::string& text, unsigned line) {
  Trial trial{line};
  std::vector<Assignment>* side = &trial.before;
  for (const std::string& word : words_of(text)) {
    const size_t equals = word.find('=');
    if (word == "->") {
      side = &trial.after;
    } else if (equals != std::string::npos) {
      side->push_back({word.substr(0, equals), word.substr(equals + 1)});
    } else {
      throw std::runtime_error(fmt::format("line {}: '{}' is no assignment", line, word));
    }
  }
  if (side != &trial.after) throw std::runtime_error(fmt::format("line {}: no '->'", line));
  return trial;
}

/// Adds a case for each choice among the alternatives in braces.
void expand(const Case& test, std::vector<Case>& cases) {
  const size_t open = test.program.find('{');
  if (open == std::string::npos) return cases.push_back(test);
  const size_t close = test.program.find('}', open);
  for (size_t start = open + 1; start <= close;) {
    const size_t end = test.program.find_first_of(",}", start);
    Case chosen = test;
    chosen.program.replace(open, close + 1 - open, test.program.substr(start, end - start));
    expand(chosen, cases);
    start = end + 1;
  }
}

std::optional<isa::Generation> generation_named(const std::string& name) {
  constexpr std::string_view kNames[] = {"gfx6",  "gfx7",  "gfx8",  "gfx9",
                                         "gfx10", "gfx11", "gfx12", "gfx12.5"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<isa::Generation>(found - kNames);
}

bool names_target(const std::string& filter, const isa::Target& target) {
  const size_t mark = filter.find_first_of("+-");
  const auto first = generation_named(filter.substr(0, mark));
  if (!first) return isa::target_named(filter).name == target.name;
  if (mark == std::string::npos) return target.generation == *first;
  return target.generation >= *first &&
         (filter[mark] == '+' ||
          target.generation <= generation_named(filter.substr(mark + 1)).value());
}

}  // namespace

bool Case::is_for(const Gpu& gpu) const {
  std::optional<bool> named;
  for (const std::string& filter : filters) {
    if (!filter.starts_with("wave")) {
      named = named.value_or(false) || names_target(filter, isa::target_named(gpu.target));
    } else if (filter != fmt::format("wave{}", gpu.wave_size)) {
      return false;
    }
  }
  return named.value_or(true);
}

std::vector<std::filesystem::path> case_files() {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(GFXSIM_CASES_DIRECTORY)) {
    if (entry.path().extension() == ".cases") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

std::vector<Case> read_cases(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::vector<Case> cases;
  unsigned line = 0;
  for (std::string text; std::getline(stream, text);) {
    ++line;
    for (std::string more; text.ends_with('\\') && std::getline(stream, more); ++line) {
      text.pop_back();
      text += text.ends_with(',') ? more.substr(more.find_first_not_of(' ')) : more;
    }
    text = text.substr(0, text.find('#'));
    if (words_of(text).empty()) continue;
    if (text[0] == ' ') {
      cases.at(cases.size() - 1).trials.push_back(parse_trial(text, line));
      continue;
    }
    if (cases.empty() || !cases.back().trials.empty()) cases.push_back({line});
    if (text[0] == '@') {
      cases.back().filters = words_of(text.substr(1));
    } else {
      cases.back().program += text + "\n";
    }
  }
  std::vector<Case> expanded;
  for (const Case& test : cases) expand(test, expanded);
  return expanded;
}

std::vector<std::string> read_covered(const std::filesystem::path& file) {
  constexpr std::string_view kMark = "#!covers ";
  std::ifstream stream(file);
  std::vector<std::string> patterns;
  for (std::string text; std::getline(stream, text);) {
    if (text.starts_with(kMark))
      std::ranges::copy(words_of(text.substr(kMark.size())), std::back_inserter(patterns));
  }
  return patterns;
}

}  // namespace gfxsim::test
