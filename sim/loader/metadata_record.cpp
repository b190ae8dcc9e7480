#include "sim/loader/metadata_record.h"

#include <msgpack/unpack.hpp>

namespace gfxsim::sim {
namespace {

constexpr uint32_t kMetadataNote = 32;
constexpr size_t kMaxNesting = 32;

msgpack::object_handle unpack(std::string_view document) {
  // Each element takes at least a byte, so no honest length exceeds the document's.
  const size_t most = document.size();
  const msgpack::unpack_limit limits(most, most, most, most, most, kMaxNesting);
  try {
    return msgpack::unpack(document.data(), document.size(), nullptr, nullptr, limits);
  } catch (const msgpack::depth_size_overflow&) {
    throw InputError("metadata may nest at most {} deep", kMaxNesting);
  } catch (const msgpack::unpack_error& error) {
    throw InputError("damaged metadata: {}", error.what());
  }
}

}  // namespace

void for_each_in_metadata(const ElfFile& elf, std::string_view list,
                          const std::function<void(const msgpack::object&)>& visit) {
  for (const Bytes note : elf.notes("AMDGPU", kMetadataNote)) {
    const msgpack::object_handle document = unpack(as_text(note));
    for (const msgpack::object& entry : MetadataRecord(document.get()).list(list)) visit(entry);
  }
}

}  // namespace gfxsim::sim
