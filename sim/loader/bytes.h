#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "isa/error.h"

namespace gfxsim::sim {

using Bytes = std::span<const std::byte>;

/// Bytes, and a share in whatever keeps them alive: a mapped file or a buffer.
struct SharedBytes {
  std::shared_ptr<const void> owner;
  Bytes bytes;
};

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Part of a file whose offsets cannot be trusted. `what` names the part for the error.
inline Bytes slice(Bytes bytes, uint64_t offset, uint64_t size, std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw InputError("damaged or cut short: {} is out of bounds", what);
  }
  return bytes.subspan(offset, size);
}

/// The little-endian value at any offset, aligned or not.
template <class T>
T read_at(Bytes bytes, uint64_t offset, std::string_view what) {
  T value;
  std::memcpy(&value, slice(bytes, offset, sizeof value, what).data(), sizeof value);
  return value;
}

}  // namespace gfxsim::sim
