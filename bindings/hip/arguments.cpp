#include "bindings/hip/arguments.h"

#include <algorithm>

#include <fmt/format.h>

#include "bindings/hip/call.h"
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

}  // namespace gfxsim::hip
