#include "bindings/hip/host_access.h"

#include <cerrno>
#include <csignal>

#include <ucontext.h>

#include "bindings/hip/allocations.h"
#include "bindings/hip/journal.h"

// AddressSanitizer's, and null without it.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_get_shadow_mapping(size_t* scale, size_t* offset);

namespace gfxsim::hip {
namespace {

struct sigaction earlier_action;

const char* verb_of([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  constexpr greg_t kWriteBit = 2;  // of a page fault's error code
  return (context.uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0 ? "writes" : "reads";
#else
  return "accesses";
#endif
}

/// Code with AddressSanitizer faults earlier, when it looks at the shadow of the address.
std::optional<Allocation> behind_shadow(uint64_t address) {
  if (__asan_get_shadow_mapping == nullptr) return std::nullopt;
  size_t scale = 0;
  size_t offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  return the<Allocations>().closed_to_host((address - offset) << scale);
}

// This allocates nothing, since the fault may be inside `free`.
void explain(uint64_t address, const ucontext_t& context) {
  fmt::basic_memory_buffer<char, 256> message;
  std::optional<Allocation> found = the<Allocations>().closed_to_host(address);
  if (found) {
    fmt::format_to(fmt::appender(message), "the host {} byte {} of ", verb_of(context),
                   address - found->base);
  } else {
    found = behind_shadow(address);
    if (!found) return;
    message.append(std::string_view("the host accesses "));
  }
  found->append_name(fmt::appender(message));
  if (!found->is_freed)
    message.append(std::string_view(", which only kernels and copies can reach"));
  the<Journal>().add_host_access({message.data(), message.size()});
}

bool has_earlier_handler() {
  return earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN;
}

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const bool was_sent = info->si_code <= 0;
  const int error = errno;
  if (!was_sent) explain(address_of(info->si_addr), *static_cast<ucontext_t*>(context));
  errno = error;

  if (!has_earlier_handler()) {
    // A faulting instruction runs again on return, and then meets the earlier action.
    sigaction(signal, &earlier_action, nullptr);
    if (was_sent) raise(signal);
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, info, context);
  } else {
    earlier_action.sa_handler(signal);
  }
}

}  // namespace

void explain_host_accesses() {
  static std::once_flag once;
  std::call_once(once, [] {
    the<Journal>();
    // The earlier mask and flags stay, so its handler runs on the stack that it asked for.
    sigaction(SIGSEGV, nullptr, &earlier_action);
    struct sigaction action = earlier_action;
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags |= has_earlier_handler() ? SA_SIGINFO : SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
  });
}

}  // namespace gfxsim::hip
