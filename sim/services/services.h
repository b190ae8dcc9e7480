#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "sim/loader/code_object.h"
#include "sim/state/memory.h"

namespace gfxsim::sim {

class Hostcall;
class PrintfBuffer;

/// What a runtime does for a kernel. Each service is set up when a kernel first lists its hidden
/// argument.
class Services {
 public:
  explicit Services(Memory& memory);
  ~Services();

  class Use;

 private:
  PrintfBuffer& free_printf_buffer();

  Memory& memory_;
  std::unique_ptr<Hostcall> hostcall_;  // which all launches share
  unsigned hostcall_users_ = 0;
  std::vector<std::unique_ptr<PrintfBuffer>> printf_buffers_;  // one for each running launch
  bool has_heap_ = false;
};

/// What one launch has of the services, from its start to its end.
class Services::Use {
 public:
  /// Where the launch gets a buffer of its own, this puts the address into its `arguments`.
  Use(Services& services, const Kernel& kernel, const isa::Target& target,
      std::span<std::byte> arguments);
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use();

  /// What must hear the kernel's interrupts, which may be nothing.
  std::function<void()> interrupt() const;

  /// Prints what the kernel has left in its buffer.
  void flush_output(const CodeObject& code);

 private:
  Services& services_;
  bool calls_host_ = false;
  PrintfBuffer* printf_buffer_ = nullptr;
};

}  // namespace gfxsim::sim
