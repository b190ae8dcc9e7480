#include "sim/services/services.h"

#include <cstring>
#include <string_view>
#include <utility>

#include "sim/services/hostcall.h"
#include "sim/services/printf_buffer.h"
#include "sim/services/protocol.h"

namespace gfxsim::sim {

Services::Services(Memory& memory) : memory_(memory) {}
Services::~Services() = default;

PrintfBuffer& Services::free_printf_buffer() {
  for (const auto& buffer : printf_buffers_) {
    if (!buffer->is_taken) return *buffer;
  }
  return *printf_buffers_.emplace_back(
      std::make_unique<PrintfBuffer>(memory_, printf_buffers_.size()));
}

Services::Use::Use(Services& services, const Kernel& kernel, const isa::Target& target,
                   std::span<std::byte> arguments)
    : services_(services) {
  for (const Parameter& parameter : kernel.metadata.hidden_parameters) {
    const std::string_view kind = parameter.value_kind;
    if (kind == "hidden_hostcall_buffer") {
      if (!services.hostcall_) services.hostcall_ = std::make_unique<Hostcall>(services.memory_);
      calls_host_ = true;
    } else if (kind == "hidden_printf_buffer") {
      printf_buffer_ = &services.free_printf_buffer();
      const uint64_t address = printf_buffer_->address();
      if (parameter.offset + sizeof address <= arguments.size())
        std::memcpy(&arguments[parameter.offset], &address, sizeof address);
    } else if (kind == "hidden_heap_v1" && !std::exchange(services.has_heap_, true)) {
      // It is empty, so that its first use faults and says why.
      services.memory_.allocate_reserved(
          {.base = kHeapAddress, .name = "the heap of device malloc, which is not implemented"});
    }
  }
  if (calls_host_ && services.hostcall_users_++ == 0) services.hostcall_->reset(target);
  if (printf_buffer_ != nullptr) printf_buffer_->is_taken = true;
}

Services::Use::~Use() {
  if (calls_host_) --services_.hostcall_users_;
  if (printf_buffer_ != nullptr) printf_buffer_->is_taken = false;
}

std::function<void()> Services::Use::interrupt() const {
  if (!calls_host_) return nullptr;
  return [hostcall = services_.hostcall_.get()] { hostcall->serve(); };
}

void Services::Use::flush_output(const CodeObject& code) {
  if (printf_buffer_ != nullptr) printf_buffer_->drain(code);
}

}  // namespace gfxsim::sim
