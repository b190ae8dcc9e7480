#pragma once

#include <filesystem>

#include "sim/loader/input_file.h"

/// Decides which format a buffer's file is in. Every other format is refused, and the error names
/// it, so that no header, compressed stream or text is mistaken for a buffer's bytes.
namespace gfxsim::cli {

enum class FileFormat : uint8_t { raw, npy };

/// Decides by the file's content, and then by its name. `takes_numbers` is false for a parameter
/// that may well be meant to get the characters of a text.
FileFormat format_of_input(const std::filesystem::path& path, const sim::InputFile& file,
                           bool takes_numbers);

/// Decides by the file's name alone.
FileFormat format_of_output(const std::filesystem::path& path);

}  // namespace gfxsim::cli
