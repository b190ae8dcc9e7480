#include "sim/runtime/device.h"

#include <algorithm>
#include <chrono>
#include <cstring>

#include "sim/runtime/argument_segment.h"

namespace gfxsim::sim {
namespace {

/// hsa_kernel_dispatch_packet_t.
struct DispatchPacket {
  uint16_t header = 2 | 1 << 8 | 2 << 9 | 2 << 11;  // a kernel; a barrier; system-wide fences
  uint16_t dimensions;
  std::array<uint16_t, 3> workgroup_size;
  uint16_t reserved0 = 0;
  std::array<uint32_t, 3> grid_size;
  uint32_t private_segment_size;
  uint32_t group_segment_size;
  uint64_t kernel_object;
  uint64_t kernarg_address;
  uint64_t reserved1 = 0;
  uint64_t completion_signal = 0;
};
static_assert(sizeof(DispatchPacket) == 64);

/// amd_queue_t, in which GFX7 and GFX8 code looks the apertures up.
struct Queue {
  std::array<std::byte, 64> before{};
  uint32_t shared_aperture = kSharedAperture;
  uint32_t private_aperture = kPrivateAperture;
  std::array<std::byte, 184> after{};
};
static_assert(sizeof(Queue) == 256);

template <class T>
void store(const Region& region, const T& value) {
  std::memcpy(region.host, &value, sizeof value);
}

const Region& allocate_read_only(Memory& memory, uint64_t size, std::string name) {
  return memory.allocate_reserved(
      {.base = memory.reserve(size), .size = size, .writable = false, .name = std::move(name)});
}

template <class T>
std::array<T, 3> narrow(const Launch::Extent& extent) {
  return {static_cast<T>(extent[0]), static_cast<T>(extent[1]), static_cast<T>(extent[2])};
}

std::string name_of(const Segment& segment) {
  if (segment.executable) return "the code";
  return segment.writable ? "the global variables" : "the read-only data";
}

}  // namespace

Device::Device()
    : queue_(allocate_read_only(memory_, sizeof(Queue), "the queue")),
      packet_(allocate_read_only(memory_, sizeof(DispatchPacket), "the dispatch packet")),
      arguments_(memory_.allocate(kMaxArgumentBytes, "the argument segment")) {
  store(queue_, Queue{});
}

Module Device::load(std::shared_ptr<const CodeObject> code, const RunOptions& options) {
  if (!code->undefined_symbols.empty()) {
    throw InputError("the code uses '{}', which it does not define; was a library left out?",
                     demangle(code->undefined_symbols.front()));
  }
  const std::vector<Segment>& segments = code->segments;
  const uint64_t size = segments.empty() ? 0 : segments.back().address + segments.back().size;
  Module module{.code = std::move(code), .base = memory_.reserve(size)};
  try {
    place_segments(module);
    for (const Kernel& kernel : module.code->kernels) {
      if (kernel.metadata.initializer) run_alone(module, kernel, "constructor", options);
    }
  } catch (...) {
    unload(module);
    throw;
  }
  return module;
}

void Device::finalize(const Module& module, const RunOptions& options) {
  for (const Kernel& kernel : module.code->kernels) {
    if (kernel.metadata.finalizer) run_alone(module, kernel, "destructor", options);
  }
}

void Device::run_alone(const Module& module, const Kernel& kernel, std::string_view role,
                       const RunOptions& options) {
  const LaunchResult result = launch(module, kernel, Launch{},
                                     {.engine = options.engine,
                                      .max_instructions = options.max_instructions,
                                      .checks = {},
                                      .cancel = options.cancel});
  if (result.cancelled) throw Cancelled(fmt::format("a {} was cancelled", role));
  if (result.fault) {
    throw InputError("the {} of a global variable faulted: {}", role, result.fault->message);
  }
}

void Device::place_segments(const Module& module) {
  const CodeObject& code = *module.code;
  for (const Segment& segment : code.segments) {
    const Region& region = memory_.allocate_reserved({.base = module.base + segment.address,
                                                      .size = segment.size,
                                                      .writable = segment.writable,
                                                      .executable = segment.executable,
                                                      .name = name_of(segment)});
    std::ranges::copy(segment.contents, region.host);
  }
  for (const Relocation& relocation : code.relocations) {
    const Segment* segment = code.segment_at(relocation.address);
    if (segment == nullptr) throw InputError("damaged: a relocation lies in no segment");
    const Region& region = *memory_.find(module.base + segment->address);
    relocate(relocation, module.base,
             region.bytes().subspan(relocation.address - segment->address));
  }
}

void Device::unload(const Module& module) {
  dispatcher_.forget_code();
  for (const Segment& segment : module.code->segments) memory_.free(module.base + segment.address);
  memory_.release(module.base);
}

LaunchResult Device::launch(const Module& module, const Kernel& kernel, const Launch& launch,
                            const RunOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  validate(launch, kernel, module.code->target());
  const ArgumentSegment arguments = lay_out_arguments(launch, kernel, queue_.base);
  memory_.reuse(arguments_.base, arguments.bytes.size());
  std::ranges::copy(arguments.bytes, arguments_.host);

  const Dispatch dispatch{
      .target = &module.code->target(),
      .descriptor = kernel.descriptor,
      .entry = module.base + kernel.entry,
      .kernel_object = module.base + kernel.descriptor_address,
      .kernarg = arguments_.base,
      .packet = packet_.base,
      .queue = queue_.base,
      .id = launch_count_++,
      .work_items = narrow<uint32_t>(launch.work_items),
      .block = narrow<uint32_t>(launch.block),
      .cluster = kernel.metadata.cluster,
      .lds_bytes = static_cast<uint32_t>(arguments.lds_bytes),
      .scratch_bytes = static_cast<uint32_t>(scratch_bytes(launch, kernel.descriptor)),
      .cooperative = launch.grid_sync != 0,
      .interrupt = services_.begin_launch(kernel, module.code->target()),
      .code = module.code.get(),
      .kernel = &kernel,
      .code_base = module.base};
  store(packet_, DispatchPacket{.dimensions = static_cast<uint16_t>(launch.dimensions),
                                .workgroup_size = narrow<uint16_t>(launch.block),
                                .grid_size = dispatch.work_items,
                                .private_segment_size = dispatch.scratch_bytes,
                                .group_segment_size = dispatch.lds_bytes,
                                .kernel_object = dispatch.kernel_object,
                                .kernarg_address = dispatch.kernarg});

  LaunchResult result = dispatcher_.run(dispatch, options);
  services_.end_launch(*module.code);
  result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace gfxsim::sim
