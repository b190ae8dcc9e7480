#include "sim/services/printf_buffer.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <map>
#include <numeric>

#include "sim/loader/metadata.h"
#include "sim/services/print.h"
#include "sim/services/protocol.h"

namespace gfxsim::sim {
namespace {

constexpr uint32_t kCapacity = 64 << 20;

/// The device would drop a record that does not fit, and leave no sign of it. Told of more room
/// than there is, it stores past the end instead, which is a fault that names the buffer.
constexpr uint32_t kClaimedCapacity = 1U << 31;

struct Header {
  uint32_t used = 0;
  uint32_t capacity = kClaimedCapacity;
};

/// Not through a logger, which belongs to the program that has loaded the library.
void warn(const char* message) { std::fprintf(stderr, "gfxsim: warning: %s\n", message); }

/// Takes a number and its delimiter from the front of `text`, if it starts with them.
template <class T>
bool take_number(std::string_view& text, T& number, char delimiter = ':', int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  const std::string_view rest = text.substr(end - text.data());
  if (error != std::errc() || !rest.starts_with(delimiter)) return false;
  text = rest.substr(1);
  return true;
}

std::string unescape(std::string_view text) {
  constexpr std::pair<std::string_view, char> kEscapes[] = {
      {"\\a", '\a'}, {"\\b", '\b'}, {"\\f", '\f'}, {"\\n", '\n'},
      {"\\r", '\r'}, {"\\v", '\v'}, {"\\72", ':'}};
  std::string plain;
  while (!text.empty()) {
    const auto* escape = std::ranges::find_if(
        kEscapes, [&](const auto& candidate) { return text.starts_with(candidate.first); });
    const bool is_plain = escape == std::end(kEscapes);
    plain += is_plain ? text.front() : escape->second;
    text.remove_prefix(is_plain ? 1 : escape->first.size());
  }
  return plain;
}

/// The formats of a code object, which is either OpenCL's or HIP's.
class Formats {
 public:
  /// An entry of OpenCL's is `ID:COUNT:SIZE:...:FORMAT`, and one of HIP's `0:0:HASH,FORMAT`.
  explicit Formats(const CodeObject& code) {
    for (const std::string& entry : read_printf_formats(ElfFile(code.file.bytes))) {
      std::string_view rest = entry;
      uint32_t id = 0;
      uint32_t count = 0;
      if (!take_number(rest, id) || !take_number(rest, count)) continue;
      if (id != 0) {
        Call& call = by_id_[id];
        for (uint32_t size = 0; take_number(rest, size);) call.sizes.push_back(size);
        call.format = unescape(rest);
      } else if (uint64_t hash = 0; take_number(rest, hash, ',', 16)) {
        by_hash_[hash] = rest;
      }
    }
  }

  /// Prints the first record and gives its size, which is 0 if it is not a whole one.
  size_t print_first(Bytes records) const {
    if (records.size() < sizeof(uint32_t)) return 0;
    const auto first = read_at<uint32_t>(records, 0, "a record");
    const Bytes rest = records.subspan(sizeof first);
    return by_id_.empty() ? print_hip(first, rest) : print_opencl(first, rest);
  }

 private:
  struct Call {
    std::vector<uint32_t> sizes;
    std::string format;
  };

  size_t print_opencl(uint32_t id, Bytes rest) const {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) return 0;
    const auto& [sizes, format] = found->second;
    const size_t size = std::accumulate(sizes.begin(), sizes.end(), size_t{0});
    if (size > rest.size()) return 0;
    print(stdout, format, rest.first(size), sizes);
    return sizeof id + size;
  }

  size_t print_hip(uint32_t control, Bytes rest) const {
    std::FILE* const stream = (control & 1) != 0 ? stderr : stdout;
    const bool has_hash = (control & 2) != 0;
    const size_t size = control >> 2;
    if (size < sizeof control + sizeof(uint64_t) || size - sizeof control > rest.size()) return 0;
    const Bytes message = rest.first(size - sizeof control);
    if (!has_hash) {
      print_message(stream, message);
      return size;
    }
    const auto hash = read_at<uint64_t>(message, 0, "a hash");
    const auto found = by_hash_.find(hash);
    if (found == by_hash_.end()) return 0;
    print(stream, found->second, message.subspan(sizeof hash));
    return size;
  }

  std::map<uint32_t, Call> by_id_;
  std::map<uint64_t, std::string> by_hash_;
};

uint64_t printf_buffer_address(size_t index) {
  constexpr uint64_t kStride = kCapacity + (1 << 20);
  constexpr size_t kMostBuffers = (kHeapAddress - kPrintfAddress) / kStride;
  if (index >= kMostBuffers)
    throw InputError("more than {} kernels with a printf buffer are running at once", kMostBuffers);
  return kPrintfAddress + index * kStride;
}

}  // namespace

PrintfBuffer::PrintfBuffer(Memory& memory, size_t index)
    : region_(memory.allocate_reserved({.base = printf_buffer_address(index),
                                        .size = sizeof(Header) + kCapacity,
                                        .name = "the printf buffer"})) {
  clear(0);
}

void PrintfBuffer::drain(const CodeObject& code) {
  const auto header = read_at<Header>(region_.bytes(), 0, region_.name);
  const size_t used = std::min(header.used, kCapacity);
  if (used != 0) {
    const Formats formats(code);
    Bytes records = region_.bytes().subspan(sizeof header, used);
    while (const size_t size = formats.print_first(records)) records = records.subspan(size);
    std::fflush(stdout);
    if (!records.empty())
      warn("some of the kernel's printf output is unfinished or damaged, and is left out");
  }
  clear(used);
}

void PrintfBuffer::clear(size_t used) {
  const Header empty;
  std::memcpy(region_.host, &empty, sizeof empty);
  std::memset(region_.host + sizeof empty, 0, used);
}

}  // namespace gfxsim::sim
