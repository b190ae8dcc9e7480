#include "bindings/hip/allocations.h"

#include <algorithm>

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bindings/hip/gpu.h"
#include "bindings/hip/host_access.h"

namespace gfxsim::hip {
namespace {

constexpr size_t kMostQuarantined = 4096;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;

/// A page follows host memory, so that an overrun cannot land in the next allocation.
uint64_t mapped_size(uint64_t size) { return size + sim::kPageBytes; }

const char* name_of(MemoryKind kind) {
  constexpr const char* kNames[] = {"device", "pinned", "managed", "registered"};
  return kNames[static_cast<size_t>(kind)];
}

const char* name_of(HostAccess access) { return access == HostAccess::write ? "writes" : "reads"; }

[[noreturn]] void throw_outside(const Allocation& allocation, uint64_t address, uint64_t size,
                                HostAccess access) {
  throw OutOfBounds{fmt::format("{} {} bytes at offset {} of {}", name_of(access), size,
                                static_cast<int64_t>(address - allocation.base), allocation.name()),
                    fmt::format("{} {} {}", name_of(access), allocation.size, allocation.is_freed)};
}

[[noreturn]] void throw_outside(std::string_view where, uint64_t address, uint64_t size,
                                HostAccess access) {
  throw OutOfBounds{fmt::format("{} {} bytes at {:#x}, {}", name_of(access), size, address, where),
                    fmt::format("{} {}", name_of(access), where)};
}

}  // namespace

void Allocation::append_name(fmt::appender out) const {
  if (is_variable) {
    fmt::format_to(out, "a {} variable ({} bytes)", name_of(kind), size);
  } else {
    fmt::format_to(out, "{} allocation {} ({} bytes)", name_of(kind), number, size);
  }
  if (is_freed) fmt::format_to(out, ", which has been freed");
}

std::string Allocation::name() const {
  fmt::memory_buffer text;
  append_name(fmt::appender(text));
  return fmt::to_string(text);
}

uint64_t Allocations::capacity() {
  static const uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

void* Allocations::allocate(MemoryKind kind, uint64_t size, unsigned flags) {
  if (size == 0) return nullptr;
  const Allocation wanted{.size = size, .kind = kind, .flags = flags, .number = ++count_};
  return pointer_to(make(wanted, wanted.name()).base);
}

void* Allocations::allocate_managed_variable(const std::string& name, uint64_t size) {
  return make({.size = size, .kind = MemoryKind::managed, .is_variable = true},
              "the variable " + sim::demangle(name))
      .host;
}

Allocation Allocations::make(Allocation allocation, const std::string& name) {
  const uint64_t size = allocation.size;
  the<Gpu>().with_device([&](sim::Device& device) {
    if (allocation.kind == MemoryKind::device) {
      require(size <= capacity() - used_, Error::out_of_memory);
      try {
        const sim::Region& region = device.memory().allocate(size, name);
        std::tie(allocation.base, allocation.host) = std::tie(region.base, region.host);
      } catch (const InputError& error) {
        throw Failure{Error::out_of_memory, error.what()};
      }
      used_ += size;
      return;
    }
    require(size <= capacity(), Error::out_of_memory);
    void* pages = mmap(nullptr, mapped_size(size), PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
    require(pages != MAP_FAILED, Error::out_of_memory);
    allocation.base = address_of(pages);
    allocation.host = static_cast<std::byte*>(pages);
    device.memory().borrow(allocation.base, {allocation.host, size}, name);
  });
  add(allocation);
  return allocation;
}

void Allocations::register_host(void* pointer, uint64_t size, unsigned flags) {
  const uint64_t base = address_of(pointer);
  require(size != 0 && size <= host_reach(base).readable &&
          host_allows(HostAccess::read, base, size));
  the<Gpu>().with_device([&](sim::Device& device) {
    const std::scoped_lock lock(mutex_);
    std::vector<Allocation> met;
    for (const Allocation* other = last_before(base + size);
         other != nullptr && other->base + other->size > base; other = last_before(other->base)) {
      require(other->kind == MemoryKind::registered, Error::host_memory_already_registered);
      met.push_back(*other);
    }
    for (const Allocation& other : met) {
      device.memory().free(other.base);
      by_base_.erase(other.base);
    }
    registrations_[base] = std::max(registrations_[base], base + size);
    const uint64_t start = met.empty() ? base : std::min(base, met.back().base);
    const uint64_t end = met.empty() ? 0 : met.front().base + met.front().size;
    lend_registrations(device.memory(), start, std::max(end, base + size), flags);
  });
}

void Allocations::unregister_host(void* pointer) {
  the<Gpu>().with_device([&](sim::Device& device) {
    const std::scoped_lock lock(mutex_);
    require(registrations_.erase(address_of(pointer)) == 1, Error::host_memory_not_registered);
    const Allocation whole = *last_before(address_of(pointer) + 1);
    device.memory().free(whole.base);
    by_base_.erase(whole.base);
    lend_registrations(device.memory(), whole.base, whole.base + whole.size, whole.flags);
  });
}

/// Makes an allocation of each run of overlapping registrations in that range.
void Allocations::lend_registrations(sim::Memory& memory, uint64_t start, uint64_t end,
                                     unsigned flags) {
  const auto last = registrations_.lower_bound(end);
  for (auto next = registrations_.lower_bound(start); next != last;) {
    auto [base, top] = *next;
    for (; next != last && next->first < top; ++next) top = std::max(top, next->second);
    const std::span bytes(static_cast<std::byte*>(pointer_to(base)), top - base);
    memory.borrow(base, bytes, fmt::format("registered host memory ({} bytes)", bytes.size()),
                  bytes.size() <= host_reach(base).writable);
    by_base_[base] = {.base = base,
                      .size = bytes.size(),
                      .host = bytes.data(),
                      .kind = MemoryKind::registered,
                      .flags = flags,
                      .id = ++last_id_};
  }
}

void Allocations::add_variable(uint64_t base, std::span<std::byte> bytes) {
  add({base, bytes.size(), bytes.data(), MemoryKind::device, true});
}

void Allocations::remove_variable(uint64_t base) {
  const std::scoped_lock lock(mutex_);
  by_base_.erase(base);
}

void Allocations::add(const Allocation& allocation) {
  explain_host_accesses();
  const std::scoped_lock lock(mutex_);
  by_base_.insert_or_assign(allocation.base, allocation).first->second.id = ++last_id_;
  if (allocation.is_on_host()) return;
  device_start_ = std::min(device_start_, allocation.base);
  device_end_ = std::max(device_end_, allocation.base + allocation.size);
}

void Allocations::free(uint64_t base) {
  the<Gpu>().with_device([&](sim::Device& device) {
    const std::scoped_lock lock(mutex_);
    const auto found = by_base_.find(base);
    if (found == by_base_.end() || found->second.is_freed) return;
    Allocation allocation = by_base_.extract(found).mapped();
    allocation.is_freed = true;
    device.memory().free(base);
    if (allocation.kind == MemoryKind::device) {
      used_ -= allocation.size;
      if (freed_on_device_.size() == kMostQuarantined) freed_on_device_.pop_back();
      freed_on_device_.push_front(allocation);
    } else if (allocation.kind == MemoryKind::registered) {
      registrations_.erase(registrations_.lower_bound(base),
                           registrations_.lower_bound(base + allocation.size));
    } else {
      quarantine(allocation);
    }
  });
}

// Its addresses stay taken for a while. If the next allocation had them, a use after free would
// pass.
void Allocations::quarantine(const Allocation& allocation) {
  std::ignore = mmap(allocation.host, mapped_size(allocation.size), PROT_NONE,
                     kAnonymous | MAP_FIXED | MAP_NORESERVE, -1, 0);
  by_base_.emplace(allocation.base, allocation);
  quarantined_.push_back(allocation.base);
  if (quarantined_.size() <= kMostQuarantined) return;
  const Allocation oldest = by_base_.extract(quarantined_.front()).mapped();
  quarantined_.pop_front();
  munmap(oldest.host, mapped_size(oldest.size));
}

void Allocations::free_all_but_variables() {
  std::unique_lock lock(mutex_);
  const std::map<uint64_t, Allocation> all = by_base_;
  lock.unlock();
  for (const auto& [base, allocation] : all) {
    if (!allocation.is_variable) free(base);
  }
}

const Allocation* Allocations::last_before(uint64_t end) const {
  const auto above = by_base_.lower_bound(end);
  return above == by_base_.begin() ? nullptr : &std::prev(above)->second;
}

const Allocation* Allocations::freed_holding(uint64_t address) const {
  if (address < device_start_ || address >= device_end_) return nullptr;
  const auto found = std::ranges::find_if(
      freed_on_device_, [&](const Allocation& freed) { return freed.holds(address); });
  return found != freed_on_device_.end() ? &*found : nullptr;
}

std::optional<Allocation> Allocations::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const Allocation* below = last_before(address_of(pointer) + 1);
  if (below == nullptr || below->is_freed || !below->holds(address_of(pointer))) return {};
  return *below;
}

std::optional<Allocation> Allocations::closed_to_host(uint64_t address) const {
  // The thread that has the signal may be the one that holds the lock.
  constexpr int kMostTries = 1000;
  std::unique_lock lock(mutex_, std::defer_lock);
  for (int tries = 0; !lock.try_lock(); sched_yield()) {
    if (++tries == kMostTries) return {};
  }
  const Allocation* found = last_before(address + 1);
  if (found == nullptr || !found->holds(address)) found = freed_holding(address);
  if (found == nullptr || (found->is_on_host() && !found->is_freed)) return {};
  return *found;
}

std::byte* Allocations::locate(const void* pointer, uint64_t size, HostAccess access) const {
  require(pointer != nullptr);
  const uint64_t address = address_of(pointer);
  std::unique_lock lock(mutex_);
  const Allocation* below = last_before(address + 1);
  if (below != nullptr && below->kind != MemoryKind::registered) {
    const uint64_t offset = address - below->base;
    if (below->holds(address) && !below->is_freed && size <= below->size - offset)
      return below->host + offset;
    if (below->holds(address) || (below->is_on_host() && offset < mapped_size(below->size)))
      throw_outside(*below, address, size, access);
  }
  if (const Allocation* freed = freed_holding(address))
    throw_outside(*freed, address, size, access);

  // Misses as near as this are taken for misses of that allocation.
  constexpr uint64_t kNear = uint64_t{1} << 30;
  const auto above = by_base_.upper_bound(address);
  if (above != by_base_.end() && above->second.kind != MemoryKind::registered &&
      above->first - address < (above->second.is_on_host() ? size : kNear)) {
    throw_outside(above->second, address, size, access);
  }
  if (below != nullptr && !below->is_on_host() && address - below->base < below->size + kNear)
    throw_outside(*below, address, size, access);

  // In a program with AddressSanitizer, the host has something at the device's addresses too.
  const bool was_devices = address >= device_start_ && address < device_end_;
  lock.unlock();
  if (!was_devices && host_allows(access, address, size))
    return static_cast<std::byte*>(pointer_to(address));
  const bool is_read_only = !was_devices && host_allows(HostAccess::read, address, size);
  throw_outside(is_read_only ? "in read-only host memory" : "which are not all allocated", address,
                size, access);
}

}  // namespace gfxsim::hip
