#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gfxsim::test {

struct ProcessResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
  long peak_kib = 0;  // of resident memory
};

/// Runs a program from PATH to its end, with `input` as its standard input.
ProcessResult run_process(const std::vector<std::string>& command, std::string_view input = {});

/// The standard output of a program that must succeed. Throws, with what it said, if it does not.
std::string output_of(const std::vector<std::string>& command, std::string_view input = {});

/// A path that nothing has used, in a directory that goes when the test program ends.
std::filesystem::path temporary_path(std::string_view suffix = {});

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A new temporary file that holds `bytes`.
std::filesystem::path temporary_file(std::string_view bytes, std::string_view suffix = {});

}  // namespace gfxsim::test
