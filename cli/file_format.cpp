#include "cli/file_format.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>

#include "cli/npy.h"
#include "cli/text.h"
#include "sim/loader/text_file.h"

namespace gfxsim::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUnpack = "unpack it first";
constexpr std::string_view kSaveArray = "save the array with numpy.save";
constexpr std::string_view kLoadText = "convert it with numpy.loadtxt and numpy.save";

/// A format that buffers are neither read from nor saved in.
struct ForeignFormat {
  std::string_view meaning;
  std::string_view remedy;
  std::string_view extensions;
  std::string_view magic = {};  // long enough that numbers are unlikely to spell it
  size_t magic_offset = 0;
};

constexpr ForeignFormat kTextTable{"a text table", kLoadText, ".csv .tsv .mtx"};
constexpr ForeignFormat kPlainText{"text", kLoadText, ".txt"};

constexpr ForeignFormat kForeignFormats[] = {
    kTextTable,
    kPlainText,
    {"an .npz or another zip archive", "save one of its arrays with numpy.save",
     ".npz .zip .pt .pth .xlsx .ods", "PK\x03\x04"},
    {"an empty .npz or zip archive", kSaveArray, "", "PK\x05\x06"},
    {"compressed with gzip", kUnpack, ".gz .tgz", "\x1f\x8b\x08"},
    {"compressed with bzip2", kUnpack, ".bz2", "1AY&SY", 4},
    {"compressed with xz", kUnpack, ".xz", "\xfd\x37zXZ\0"sv},
    {"compressed with zstd", kUnpack, ".zst .zstd", "\x28\xb5\x2f\xfd"},
    {"compressed with lz4", kUnpack, ".lz4", "\x04\x22\x4d\x18"},
    {"compressed", kUnpack, ".lzma .z .zz .zlib .br"},
    {"a 7-Zip archive", kUnpack, ".7z", "7z\xbc\xaf\x27\x1c"},
    {"a tar archive", kUnpack, ".tar", "ustar", 257},
    {"a Python pickle", kSaveArray, ".pkl .pickle", "\x80\x02\x63numpy"},
    {"a Python pickle", kSaveArray, "", "\x80\x03\x63numpy"},
    {"a Python pickle", kSaveArray, "", "\x80\x04\x95"},
    {"a Python pickle", kSaveArray, "", "\x80\x05\x95"},
    {"a safetensors file", kSaveArray, ".safetensors", "\0\0\0\0\0{\""sv, 3},
    {"an HDF5 file", kSaveArray, ".h5 .hdf5", "\x89HDF\r\n"},
    {"a MATLAB file", kSaveArray, ".mat", "MATLAB "},
    {"a Parquet table", kSaveArray, ".parquet", "PAR1"},
    {"an Arrow table", kSaveArray, ".arrow .feather", "ARROW1"},
    {"a spreadsheet", kSaveArray, ".xls", "\xd0\xcf\x11\xe0"},
    {"a structured text", kSaveArray, ".json .jsonl .yaml .yml .xml .html"},
    {"a PNG image", kSaveArray, ".png", "\x89PNG\r\n"},
    {"an image", kSaveArray, ".jpg .jpeg .gif .bmp .tif .tiff .webp .pbm .pgm .ppm"},
    {"a WAV recording", kSaveArray, ".wav", "WAVEfmt ", 8},
};

std::string lower_extension(const std::filesystem::path& path) {
  const std::string name = path.filename();
  std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

const ForeignFormat* promised_by(std::string_view extension) {
  for (const ForeignFormat& format : kForeignFormats) {
    if (!extension.empty() && std::ranges::count(split(format.extensions, ' '), extension) != 0)
      return &format;
  }
  return nullptr;
}

/// Counts the fields in a line of text.
struct FieldCount {
  size_t all = 0;
  size_t numbers = 0;
};

FieldCount count_fields(std::string_view line) {
  constexpr std::string_view kSeparators = " \t,;|\"'[](){}";
  FieldCount count;
  for (size_t at = 0; (at = line.find_first_not_of(kSeparators, at)) != std::string_view::npos;) {
    const std::string field(line.substr(at, line.find_first_of(kSeparators, at) - at));
    char* end = nullptr;
    std::strtod(field.c_str(), &end);
    ++count.all;
    count.numbers += *end == '\0' ? 1 : 0;
    at += field.size();
  }
  return count;
}

/// Tells whether numbers make up much of most lines. The rest may be titles, labels and comments.
bool is_text_table(std::string text) {
  if (sim::has_utf16_mark(std::as_bytes(std::span(text)))) std::erase(text, '\0');
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' && std::isspace(c) == 0; }))
    return false;
  std::erase_if(text, [](unsigned char c) { return c > '~'; });  // such as a byte order mark
  std::ranges::replace(text, '\r', '\n');

  size_t rows = 0;
  size_t other_lines = 0;
  size_t numbers = 0;
  for (const std::string_view line : split(text, '\n')) {
    const FieldCount fields = count_fields(line);
    if (fields.all == 0 || line.starts_with('#') || line.starts_with('%')) continue;
    ++(3 * fields.numbers >= fields.all ? rows : other_lines);
    numbers += fields.numbers;
  }
  // A few bytes of binary data can be digits by chance, but hardly a line or a list of them.
  return rows >= other_lines && (numbers > 1 || (numbers == 1 && text.ends_with('\n')));
}

const ForeignFormat* recognised_in(const std::string& start) {
  for (const ForeignFormat& format : kForeignFormats) {
    if (!format.magic.empty() && format.magic_offset < start.size() &&
        std::string_view(start).substr(format.magic_offset).starts_with(format.magic))
      return &format;
  }
  return is_text_table(start) ? &kTextTable : nullptr;
}

InputError foreign_input(std::string_view finding, std::string_view remedy) {
  return InputError("{}; {}\nin-raw: and inout-raw: pass a file's bytes as they are", finding,
                    remedy);
}

}  // namespace

FileFormat format_of_input(const std::filesystem::path& path, const sim::InputFile& file,
                           bool takes_numbers) {
  constexpr uint64_t kSampleBytes = 1 << 16;
  std::string start(std::min(file.size(), kSampleBytes), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  if (start.starts_with(kNpyMagic)) return FileFormat::npy;

  const std::string extension = lower_extension(path);
  const std::string_view subject = extension == ".npy" ? "this is not a NumPy array: it" : "this";
  if (const ForeignFormat* format = recognised_in(start))
    throw foreign_input(fmt::format("{} is {}", subject, format->meaning), format->remedy);
  if (extension == ".npy") throw foreign_input("this is not a NumPy array", kSaveArray);
  const ForeignFormat* format = promised_by(extension);
  if (format == nullptr || (extension == kPlainText.extensions && !takes_numbers))
    return FileFormat::raw;
  throw foreign_input(fmt::format("by its name this is {}", format->meaning), format->remedy);
}

FileFormat format_of_output(const std::filesystem::path& path) {
  const std::string extension = lower_extension(path);
  if (const ForeignFormat* format = promised_by(extension)) {
    throw InputError(
        "cannot write {}: a {} file is {}, and a buffer is saved as .npy or as raw bytes\n"
        "out-raw: and inout-raw: save raw bytes under any name",
        path.string(), extension, format->meaning);
  }
  return extension == ".npy" ? FileFormat::npy : FileFormat::raw;
}

}  // namespace gfxsim::cli
