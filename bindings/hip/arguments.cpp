#include "bindings/hip/arguments.h"

#include <algorithm>

#include "bindings/hip/allocations.h"
#include "sim/loader/bytes.h"
#include "sim/runtime/argument_segment.h"

namespace gfxsim::hip {
namespace {

/// The metadata says how much of the program's memory is read, and may be damaged.
void require_sane_sizes(const sim::Kernel& kernel) {
  uint64_t total = 0;
  for (const sim::Parameter& parameter : kernel.metadata.parameters) total += parameter.size;
  total = std::max<uint64_t>(total, kernel.metadata.kernarg_bytes);
  if (total <= sim::kMaxArgumentBytes) return;
  throw Failure{Error::invalid_value,
                fmt::format("the arguments of {} take {} bytes, and the limit is {}",
                            sim::short_name(kernel.name), total, sim::kMaxArgumentBytes)};
}

sim::Argument argument_for(const sim::Parameter& parameter, sim::Bytes bytes) {
  if (parameter.kind == sim::ParameterKind::value) {
    return sim::ValueArgument{{bytes.begin(), bytes.end()}};
  }
  return sim::PointerArgument{sim::read_at<uint64_t>(bytes, 0, "a pointer argument")};
}

bool is_on_host(uint64_t address) {
  const std::optional<Allocation> allocation = the<Allocations>().find(pointer_to(address));
  return allocation && allocation->is_on_host();
}

}  // namespace

Arguments from_pointers(const sim::Kernel& kernel, void** values) {
  require_sane_sizes(kernel);
  Arguments arguments;
  arguments.reserve(kernel.metadata.parameters.size());
  for (const sim::Parameter& parameter : kernel.metadata.parameters) {
    require(values != nullptr && values[arguments.size()] != nullptr);
    const auto* value = static_cast<const std::byte*>(values[arguments.size()]);
    arguments.push_back(argument_for(parameter, {value, parameter.size}));
  }
  return arguments;
}

Arguments from_buffer(const sim::Kernel& kernel, std::vector<std::byte> buffer) {
  if (!kernel.metadata.lists_parameters()) return {sim::ValueArgument{std::move(buffer)}};
  require_sane_sizes(kernel);
  buffer.resize(std::max<size_t>(buffer.size(), kernel.metadata.kernarg_bytes));
  Arguments arguments;
  for (const sim::Parameter& parameter : kernel.metadata.parameters) {
    arguments.push_back(argument_for(
        parameter, sim::slice(buffer, parameter.offset, parameter.size, "an argument")));
  }
  return arguments;
}

std::vector<std::byte> buffer_in(void** extra) {
  enum Key : uint64_t { none, buffer_pointer, buffer_size, end };
  const std::byte* bytes = nullptr;
  size_t size = 0;
  for (; address_of(extra[0]) != end && address_of(extra[0]) != none; extra += 2) {
    if (address_of(extra[0]) == buffer_pointer) {
      bytes = static_cast<const std::byte*>(extra[1]);
    } else {
      require(address_of(extra[0]) == buffer_size);
      size = required(static_cast<const size_t*>(extra[1]));
    }
  }
  require(size <= sim::kMaxArgumentBytes && (bytes != nullptr || size == 0));
  return {bytes, bytes + size};
}

bool reaches_host(const sim::Argument& argument) {
  if (const auto* pointer = std::get_if<sim::PointerArgument>(&argument)) {
    return is_on_host(pointer->address);
  }
  const sim::Bytes bytes = std::get<sim::ValueArgument>(argument).bytes;
  for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes.size(); offset += sizeof(uint64_t)) {
    if (is_on_host(sim::read_at<uint64_t>(bytes, offset, ""))) return true;
  }
  return false;
}

}  // namespace gfxsim::hip
