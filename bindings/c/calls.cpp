#include "bindings/c/calls.h"

#include <algorithm>
#include <charconv>
#include <mutex>

#include "sim/loader/bare_kernel.h"
#include "sim/runtime/device.h"
#include "sim/support/text.h"

namespace gfxsim::capi {
namespace {

thread_local std::string last_error;
thread_local std::optional<std::string> release_failure;

struct Registry {
  struct Entry {
    std::shared_ptr<void> object;
    std::string_view kind;
  };

  std::mutex mutex;
  std::map<const void*, Entry> entries;
  uintptr_t last_number = 0xffff;  // odd, and so no structure's address
};

/// Never destroyed, so that other threads and exit handlers can still call.
Registry& registry() {
  static Registry& all = *new Registry;
  return all;
}

uint64_t parse_number(std::string_view name, std::string_view text) {
  const char* const last = std::to_address(text.end());
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  if (error != std::errc() || end != last) {
    throw InputError("the option {} needs a whole number from 0 up, not '{}'", name, text);
  }
  return number;
}

}  // namespace

gfxsim_status fail(gfxsim_status status, std::string_view message) noexcept {
  try {
    last_error = sim::printable(message);
  } catch (const std::exception&) {
    last_error.clear();
  }
  return status;
}

void fail_release(std::string message) { release_failure = std::move(message); }

gfxsim_status fail_with_current_exception() noexcept {
  try {
    throw;
  } catch (const InputError& error) {
    return fail(GFXSIM_INVALID, error.what());
  } catch (const sim::Cancelled& error) {
    return fail(GFXSIM_CANCELLED, error.what());
  } catch (const std::bad_alloc&) {
    return fail(GFXSIM_NO_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(GFXSIM_INTERNAL, error.what());
  } catch (...) {
    return fail(GFXSIM_INTERNAL, "an unknown exception");
  }
}

std::span<std::byte> host_bytes(const void* start, size_t count, size_t element_size) {
  constexpr size_t kHostAddresses = size_t{1} << 47;
  if (start == nullptr && count != 0) throw InputError("NULL cannot have a size of {}", count);
  if (count >= kHostAddresses / element_size) throw InputError("no array has a size of {}", count);
  return {static_cast<std::byte*>(const_cast<void*>(start)), count * element_size};
}

void* publish(std::shared_ptr<void> object, std::string_view kind, void* view) {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  void* const handle = view != nullptr ? view : std::bit_cast<void*>(all.last_number += 2);
  all.entries[handle] = {std::move(object), kind};
  return handle;
}

std::shared_ptr<void> look_up(const void* handle, std::string_view kind) {
  Registry& all = registry();
  const std::scoped_lock lock(all.mutex);
  const auto found = all.entries.find(required(handle, kind));
  if (found == all.entries.end()) throw InputError("the {} was released, or never made", kind);
  if (found->second.kind != kind) throw InputError("a {} is no {}", found->second.kind, kind);
  return found->second.object;
}

Options::Options(const char* const* list, const std::vector<std::string_view>& known) {
  for (; list != nullptr && *list != nullptr; ++list) {
    const std::string_view option = *list;
    const std::string_view name = option.substr(0, option.find('='));
    if (std::ranges::find(known, name) == known.end()) {
      throw InputError("no option here is named '{}'; there are {}", name, fmt::join(known, ", "));
    }
    if (name == option) throw InputError("the option {0} needs a value, as in {0}=VALUE", name);
    values_[name].emplace_back(option.substr(name.size() + 1));
  }
}

std::optional<std::string> Options::text(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> Options::texts(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::vector<std::string>() : found->second;
}

std::optional<uint64_t> Options::number(std::string_view name, uint64_t most) const {
  const auto value = text(name);
  if (!value) return std::nullopt;
  const uint64_t number = parse_number(name, *value);
  if (number > most) throw InputError("the option {} is at most {}, not {}", name, most, number);
  return number;
}

std::vector<uint64_t> Options::numbers(std::string_view name) const {
  std::vector<uint64_t> all;
  if (const auto value = text(name)) {
    for (const std::string_view part : sim::split(*value, ','))
      all.push_back(parse_number(name, part));
  }
  return all;
}

unsigned Options::threads() const {
  constexpr unsigned kMostThreads = 1024;
  return number("threads", kMostThreads).value_or(0);
}

unsigned Options::wave_size(const isa::Target& target) const {
  const unsigned size = number("wave-size", 64).value_or(sim::choose_wave_size(target, false));
  if (!target.has_wave_size(size)) throw InputError("{} has no wave{}", target.name, size);
  return size;
}

}  // namespace gfxsim::capi

using namespace gfxsim::capi;

const char* gfxsim_version() { return GFXSIM_VERSION; }

const char* gfxsim_last_error() { return last_error.c_str(); }

gfxsim_status gfxsim_release(const void* object) {
  return guarded([&] {
    Registry& all = registry();
    std::unique_lock lock(all.mutex);
    auto entry = all.entries.extract(object);
    lock.unlock();  // its destructor may wait for a device
    if (object != nullptr && entry.empty()) {
      throw gfxsim::InputError("the object was released already, or never made");
    }
    release_failure.reset();
    entry = {};
    return release_failure ? fail(GFXSIM_INVALID, *release_failure) : GFXSIM_OK;
  });
}
