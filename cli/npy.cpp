#include "cli/npy.h"

#include <algorithm>
#include <array>
#include <set>

#include "cli/python_literal.h"
#include "cli/text.h"
#include "sim/state/align.h"

namespace gfxsim::cli {
namespace {

constexpr uint64_t kMaxHeaderBytes = 1 << 20;
constexpr uint64_t kMaxArrayBytes = uint64_t{1} << 47;
constexpr size_t kMaxDimensions = 64;

uint64_t checked_product(uint64_t size, const std::vector<uint64_t>& shape) {
  if (std::ranges::count(shape, 0) != 0) return 0;
  for (const uint64_t extent : shape) {
    if (size > kMaxArrayBytes / extent) throw InputError("the array is too large");
    size *= extent;
  }
  return size;
}

std::vector<uint64_t> read_shape(const PythonLiteral& tuple) {
  if (tuple.kind != PythonLiteral::Kind::sequence || tuple.items.size() > kMaxDimensions) {
    throw InputError("{} is not the shape of an array", tuple.source);
  }
  std::vector<uint64_t> shape;
  for (const PythonLiteral& item : tuple.items) {
    std::string_view digits = item.text();
    if (digits.ends_with('L')) digits.remove_suffix(1);  // as Python 2 wrote them
    shape.push_back(parse_unsigned(digits));
  }
  return shape;
}

struct ItemLayout {
  uint64_t bytes = 0;
  std::vector<BigEndianRun> big_endian;
  std::set<std::string> elements;  // the types of number in it
};

/// Returns NumPy's name for a kind and a size. Strings of bytes and padding have none.
std::set<std::string> element_names(char kind, uint64_t bytes) {
  constexpr std::pair<char, std::string_view> kNames[] = {{'i', "int"},       {'u', "uint"},
                                                          {'f', "float"},     {'c', "complex"},
                                                          {'m', "timedelta"}, {'M', "datetime"}};
  if (kind == 'b') return {"bool"};
  for (const auto& [code, name] : kNames) {
    if (code == kind) return {fmt::format("{}{}", name, 8 * bytes)};
  }
  return {};
}

/// Reads a type such as `<f4` or `<M8[ns]`: a byte order, which may be left out, a kind and a size.
ItemLayout read_simple_type(std::string_view type) {
  const std::string_view code = type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0);
  const std::string_view digits = code.empty() ? code : code.substr(1, code.find('[') - 1);
  if (code.find_first_of("biufcmMSV") != 0 || digits.empty() ||
      digits.find_first_not_of("0123456789") != std::string_view::npos) {
    throw InputError(
        "an array of type '{}' cannot be a buffer; it must hold numbers, such as '<f4'", type);
  }
  const uint64_t bytes = checked_product(parse_unsigned(digits), {1});
  const uint64_t words = code[0] == 'c' ? 2 : 1;
  ItemLayout layout{.bytes = bytes, .elements = element_names(code[0], bytes)};
  if (type[0] == '>' && !layout.elements.empty() && bytes > words)
    layout.big_endian.push_back({.count = words, .item_bytes = bytes / words});
  return layout;
}

/// Puts an array of items at the end of a struct.
void append_field(ItemLayout& layout, ItemLayout item, const std::vector<uint64_t>& shape) {
  const uint64_t bytes = checked_product(item.bytes, shape);
  if (bytes != 0 && !item.big_endian.empty()) {
    layout.big_endian.push_back(
        {layout.bytes, bytes / item.bytes, item.bytes, std::move(item.big_endian)});
  }
  layout.elements.merge(item.elements);
  layout.bytes = checked_product(layout.bytes + bytes, {1});
}

/// Reads a simple type, a (type, shape), or a struct, which is a list of (name, type) or (name,
/// type, shape).
ItemLayout read_type(const PythonLiteral& descr) {
  if (descr.kind != PythonLiteral::Kind::sequence) return read_simple_type(descr.text());
  ItemLayout layout;
  if (descr.source.starts_with('(') && descr.items.size() == 2) {
    append_field(layout, read_type(descr.items[0]), read_shape(descr.items[1]));
    return layout;
  }
  for (const PythonLiteral& field : descr.items) {
    if (field.items.size() < 2) throw InputError("{} is not a struct's field", field.source);
    append_field(layout, read_type(field.items[1]),
                 field.items.size() > 2 ? read_shape(field.items[2]) : std::vector<uint64_t>());
  }
  return layout;
}

bool read_fortran_order(const PythonLiteral& value) {
  if (value.source != "True" && value.source != "False") {
    throw InputError("fortran_order is {}, not True or False", value.source);
  }
  return value.source == "True";
}

void reverse_words(std::span<const BigEndianRun> runs, std::byte* start) {
  for (const BigEndianRun& run : runs) {
    std::byte* item = start + run.offset;
    for (uint64_t i = 0; i < run.count; ++i, item += run.item_bytes) {
      if (run.within.empty()) std::reverse(item, item + run.item_bytes);
      reverse_words(run.within, item);
    }
  }
}

}  // namespace

ArrayFormat ArrayFormat::vector_of(const ScalarType& type, uint64_t count) {
  return {
      .descr = fmt::format("'{}'", type.numpy_name), .item_bytes = type.bytes, .shape = {count}};
}

uint64_t ArrayFormat::size_in_bytes() const { return checked_product(item_bytes, shape); }

NpyReader::NpyReader(const sim::InputFile& file) : file_(file) {
  std::array<std::byte, 12> start{};
  file.read(0, std::span(start).first(std::min<uint64_t>(start.size(), file.size())));
  if (!sim::as_text(start).starts_with(kNpyMagic)) {
    throw InputError("this is not a NumPy array");
  }
  const auto version = static_cast<unsigned>(start[6]);
  const auto minor = static_cast<unsigned>(start[7]);
  if (version < 1 || version > 3 || minor != 0) {
    throw InputError("unknown .npy version {}.{}", version, minor);
  }
  const uint64_t length = version == 1 ? sim::read_at<uint16_t>(start, 8, "the header")
                                       : sim::read_at<uint32_t>(start, 8, "the header");
  if (length > kMaxHeaderBytes) throw InputError("the .npy header is longer than 1 MiB");
  std::vector<std::byte> text(length);
  data_offset_ = (version == 1 ? 10 : 12) + length;
  file.read(data_offset_ - length, text);

  const PythonLiteral header = PythonLiteral::parse(sim::as_text(text));
  const ItemLayout item = read_type(header.at("descr"));
  format_ = {.descr = std::string(header.at("descr").source),
             .item_bytes = item.bytes,
             .big_endian = item.big_endian,
             .shape = read_shape(header.at("shape")),
             .element = item.elements.size() == 1 ? *item.elements.begin() : "",
             .utf8 = version == 3};
  fortran_order_ = read_fortran_order(header.at("fortran_order"));
  if (format_.size_in_bytes() > file.size() - data_offset_) {
    throw InputError("the file is cut short: the array has {} bytes, and only {} are there",
                     format_.size_in_bytes(), file.size() - data_offset_);
  }
}

void NpyReader::read(std::span<std::byte> into) const {
  if (fortran_order_ && !into.empty()) {
    read_transposed(into);
  } else {
    file_.read(data_offset_, into);
  }
  swap_byte_order(format_, into);
}

/// Goes a piece at a time, so that no second copy of the array is ever held.
void NpyReader::read_transposed(std::span<std::byte> into) const {
  constexpr uint64_t kPieceBytes = 1 << 20;
  const uint64_t item = format_.item_bytes;
  const std::vector<uint64_t>& shape = format_.shape;
  std::vector<uint64_t> strides(shape.size());
  for (uint64_t axis = 0, stride = into.size(); axis < shape.size(); ++axis) {
    strides[axis] = stride /= shape[axis];
  }

  std::vector<uint64_t> index(shape.size());
  uint64_t destination = 0;
  std::vector<std::byte> piece;
  for (uint64_t done = 0; done < into.size(); done += piece.size()) {
    piece.resize(std::min(sim::align_up(kPieceBytes, item), into.size() - done));
    file_.read(data_offset_ + done, piece);
    for (uint64_t source = 0; source < piece.size(); source += item) {
      std::copy_n(&piece[source], item, &into[destination]);
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        destination += strides[axis];
        if (++index[axis] < shape[axis]) break;
        destination -= strides[axis] * shape[axis];
        index[axis] = 0;
      }
    }
  }
}

std::string npy_header(const ArrayFormat& format) {
  std::string dictionary =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{}), }}", format.descr,
                  fmt::join(format.shape, ", "), format.shape.size() == 1 ? "," : "");
  constexpr size_t kAlignment = 64;
  const char version = format.utf8 ? 3 : dictionary.size() + kAlignment > UINT16_MAX ? 2 : 1;
  const size_t length_bytes = version == 1 ? 2 : 4;
  std::string header = std::string(kNpyMagic) + version + '\0';
  const size_t before = header.size() + length_bytes;
  const size_t length = sim::align_up(before + dictionary.size() + 1, kAlignment) - before;
  for (size_t i = 0; i < length_bytes; ++i) header += static_cast<char>(length >> 8 * i);
  dictionary.resize(length - 1, ' ');
  return header + dictionary + '\n';
}

void swap_byte_order(const ArrayFormat& format, std::span<std::byte> data) {
  if (format.big_endian.empty()) return;
  for (; data.size() >= format.item_bytes; data = data.subspan(format.item_bytes)) {
    reverse_words(format.big_endian, data.data());
  }
}

}  // namespace gfxsim::cli
