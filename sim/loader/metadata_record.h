#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <msgpack/adaptor/bool.hpp>
#include <msgpack/adaptor/cpp11/array.hpp>
#include <msgpack/adaptor/int.hpp>
#include <msgpack/adaptor/map.hpp>
#include <msgpack/adaptor/string.hpp>
#include <msgpack/object.hpp>

#include "sim/loader/elf_file.h"

namespace gfxsim::sim {

/// A MessagePack map whose keys are strings.
class MetadataRecord {
 public:
  explicit MetadataRecord(const msgpack::object& object) {
    if (object.type != msgpack::type::MAP) throw InputError("damaged metadata: expected a map");
    entries_ = {object.via.map.ptr, object.via.map.size};
  }

  template <class T>
  T get(std::string_view key, const T& otherwise) const {
    const msgpack::object* value = find(key);
    try {
      return value != nullptr ? value->as<T>() : otherwise;
    } catch (const msgpack::type_error&) {
      throw InputError("damaged metadata: {} has the wrong type or is out of range", key);
    }
  }

  template <class T>
  T required(std::string_view key) const {
    if (find(key) == nullptr) throw InputError("damaged metadata: {} is missing", key);
    return get(key, T{});
  }

  std::string text(std::string_view key) const { return get(key, std::string()); }

  /// An empty one if the key is absent.
  MetadataRecord map(std::string_view key) const {
    const msgpack::object* value = find(key);
    return value != nullptr && !value->is_nil() ? MetadataRecord(*value) : MetadataRecord();
  }

  std::span<const msgpack::object> list(std::string_view key) const {
    const msgpack::object* value = find(key);
    if (value == nullptr || value->is_nil()) return {};
    if (value->type != msgpack::type::ARRAY) {
      throw InputError("damaged metadata: {} is not a list", key);
    }
    return {value->via.array.ptr, value->via.array.size};
  }

 private:
  MetadataRecord() = default;

  const msgpack::object* find(std::string_view key) const {
    for (const auto& [name, value] : entries_) {
      if (name.type != msgpack::type::STR) continue;
      if (std::string_view(name.via.str.ptr, name.via.str.size) == key) return &value;
    }
    return nullptr;
  }

  std::span<const msgpack::object_kv> entries_;
};

/// Visits the entries of a list at the top of each NT_AMDGPU_METADATA note.
void for_each_in_metadata(const ElfFile& elf, std::string_view list,
                          const std::function<void(const msgpack::object&)>& visit);

}  // namespace gfxsim::sim
