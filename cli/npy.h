#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cli/scalar_type.h"
#include "sim/loader/input_file.h"

namespace gfxsim::cli {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// Where the big-endian words are in a run of equal items.
struct BigEndianRun {
  uint64_t offset = 0;
  uint64_t count = 1;
  uint64_t item_bytes = 0;
  std::vector<BigEndianRun> within;  // in each item; with none, the item is one word
};

/// The type and shape of a NumPy array. In device memory it is little-endian and in C order.
struct ArrayFormat {
  std::string descr;  // in Python's syntax, as the header has it
  uint64_t item_bytes = 1;
  std::vector<BigEndianRun> big_endian;  // within an item, as the file has it
  std::vector<uint64_t> shape;
  std::string element;  // NumPy's name for its numbers, or empty unless they are all of one type
  bool utf8 = false;    // `descr` is UTF-8, not Latin-1

  static ArrayFormat vector_of(const ScalarType& type, uint64_t count);

  uint64_t size_in_bytes() const;
};

/// A .npy file of version 1, 2 or 3.
class NpyReader {
 public:
  /// Throws InputError unless the header is sound and the file as long as it says.
  explicit NpyReader(const sim::InputFile& file);

  const ArrayFormat& format() const { return format_; }
  void read(std::span<std::byte> into) const;

 private:
  void read_transposed(std::span<std::byte> into) const;

  const sim::InputFile& file_;
  ArrayFormat format_;
  bool fortran_order_ = false;
  uint64_t data_offset_ = 0;
};

/// Returns what comes before the data in a .npy file in C order.
std::string npy_header(const ArrayFormat& format);

/// Turns the file's byte order into the device's, or back.
void swap_byte_order(const ArrayFormat& format, std::span<std::byte> data);

}  // namespace gfxsim::cli
