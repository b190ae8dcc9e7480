#include "cli/buffers.h"

#include <sys/sysinfo.h>

#include "cli/argument_types.h"

namespace gfxsim::cli {
namespace {

/// Linux would overcommit, and then kill the process when it used the memory.
void require_host_memory(uint64_t bytes) {
  struct sysinfo host{};
  if (sysinfo(&host) != 0) return;
  const uint64_t most = (host.totalram + host.totalswap) * host.mem_unit;
  if (bytes > most) {
    throw InputError("the buffers take {} bytes, and the host has {} of memory", bytes, most);
  }
}

}  // namespace

Buffers::Buffers(std::span<const ArgumentSpec> specs, std::span<const sim::ParameterType> declared,
                 sim::Memory& memory, std::span<sim::Argument> arguments)
    : buffers_(specs.size()) {
  for (size_t i = 0; i < specs.size(); ++i) {
    if (!specs[i].buffer) continue;
    buffers_[i] =
        create(specs[i], i, declared.empty() ? sim::ParameterType() : declared[i], memory);
    arguments[i] = sim::PointerArgument{buffers_[i].region->base};
  }
  for (size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].alias) arguments[i] = sim::PointerArgument{address_of(*specs[i].alias)};
  }
}

Buffers::Buffer Buffers::create(const ArgumentSpec& spec, size_t index,
                                const sim::ParameterType& declared, sim::Memory& memory) {
  Buffer buffer{.output = spec.buffer->output};
  if (buffer.output && !spec.buffer->raw) buffer.output_format = format_of_output(*buffer.output);
  const auto allocate = [&](ArrayFormat format) {
    total_bytes_ += format.size_in_bytes();
    require_host_memory(total_bytes_);
    buffer.region = &memory.allocate(format.size_in_bytes(), fmt::format("argument {}", index));
    buffer.format = std::move(format);
    return buffer.region->bytes();
  };
  if (const auto& path = spec.buffer->input) {
    sim::naming_file(path->native(), [&] {
      const sim::InputFile file(*path);
      const bool takes_numbers = !declared.required_element().empty();
      if (spec.buffer->raw || format_of_input(*path, file, takes_numbers) == FileFormat::raw)
        return file.read(0,
                         allocate(ArrayFormat::vector_of(*scalar_type_named("u8"), file.size())));
      const NpyReader array(file);
      require_matching_array(index, declared, array.format().element);
      array.read(allocate(array.format()));
    });
  } else {
    allocate(ArrayFormat::vector_of(*spec.type, spec.buffer->count));
    sim::prefault(*buffer.region);
  }
  return buffer;
}

uint64_t Buffers::address_of(const AliasSpec& alias) const {
  const sim::Region* region =
      alias.argument < buffers_.size() ? buffers_[alias.argument].region : nullptr;
  if (region == nullptr) {
    throw InputError("alias:{0}: there is no in, out or inout buffer at argument {0}",
                     alias.argument);
  }
  if (alias.offset > region->size) {
    throw InputError("alias:{}+{}: that buffer has only {} bytes", alias.argument, alias.offset,
                     region->size);
  }
  return region->base + alias.offset;
}

void Buffers::require_room_to_save() const {
  std::map<std::filesystem::path, uint64_t> sizes;
  for (const Buffer& buffer : buffers_) {
    if (buffer.output) sizes[*buffer.output] = buffer.region->size;
  }
  sim::OutputFiles::require_room(sizes);
}

void Buffers::save(sim::OutputFiles& files) && {
  for (const Buffer& buffer : buffers_) {
    if (!buffer.output) continue;
    std::string header;
    if (buffer.output_format == FileFormat::npy) {
      header = npy_header(buffer.format);
      swap_byte_order(buffer.format, buffer.region->bytes());
    }
    files.write(*buffer.output, {std::as_bytes(std::span(header)), buffer.region->bytes()});
  }
}

}  // namespace gfxsim::cli
