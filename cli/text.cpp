#include "cli/text.h"

#include <algorithm>
#include <cctype>
#include <cstdio>

#include "isa/error.h"
#include "sim/loader/input_file.h"

namespace gfxsim::cli {

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+.,/:=@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), R"('\'')"));
}

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    sim::throw_system_error("cannot write to standard output");
  }
}

void require_results_written() {
  if (std::fflush(stdout) != 0) sim::throw_system_error("cannot write to standard output");
  if (std::ferror(stdout) != 0) throw InputError("cannot write to standard output");
}

}  // namespace gfxsim::cli
