#include "sim/services/hostcall.h"

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdio>

#include <fmt/format.h>

#include "sim/services/print.h"
#include "sim/services/protocol.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {
namespace {

/// The device does not test for an empty stack, so there are more than waves can be resident.
constexpr uint64_t kPackets = 8192;

/// A link is a packet's index under a tag that counts its uses. The null link is 0.
constexpr uint64_t link_to(uint64_t index) { return index < kPackets ? kPackets + index : 0; }

constexpr uint64_t kMostHeldWords = 1 << 24;

enum class Service : uint32_t { none, function_call, printf, memory, sanitizer };

/// The first word of each part of a message.
struct Descriptor {
  uint64_t begins : 1;
  uint64_t ends : 1;
  uint64_t reserved : 3;
  uint64_t words : 3;
  uint64_t id : 56;
};

std::byte* allocate(Memory& memory, uint64_t size) {
  const Region region{.base = kHostcallAddress, .size = size, .name = "the hostcall buffer"};
  return memory.allocate_reserved(region).host;
}

WaveFault damage(std::string_view what) {
  return {FaultKind::trap, fmt::format("the kernel's call to the host is damaged: {}", what)};
}

std::string name_of(Service service) {
  switch (service) {
    case Service::function_call: return "a call of a host function";
    case Service::memory: return "device malloc";
    case Service::sanitizer: return "a report of the address sanitizer";
    default: return fmt::format("service {}", static_cast<uint32_t>(service));
  }
}

}  // namespace

struct Hostcall::Buffer {
  struct Control {
    uint64_t headers = kHostcallAddress + offsetof(Buffer, headers);
    uint64_t payloads = kHostcallAddress + offsetof(Buffer, payloads);
    uint64_t doorbell = kHostcallAddress + offsetof(Buffer, doorbell);
    uint64_t free_stack = link_to(0);
    uint64_t ready_stack = 0;
    uint64_t index_mask = kPackets - 1;

    bool operator==(const Control&) const = default;
  };

  /// amd_signal_t. Only one that has a mailbox interrupts the host.
  struct Signal {
    uint64_t kind = 1;
    uint64_t value = 0;
    uint64_t mailbox = kHostcallAddress + offsetof(Buffer, mailbox);
    uint32_t event_id = 1;
  };

  struct Header {
    uint64_t next;
    uint64_t lanes;
    Service service;
    uint32_t is_waiting;
  };

  Control control;
  uint64_t mailbox;
  alignas(64) Signal doorbell;
  alignas(64) std::array<Header, kPackets> headers;
  alignas(64) std::array<std::array<Slot, 64>, kPackets> payloads;
};

Hostcall::Hostcall(Memory& memory)
    : buffer_(*reinterpret_cast<Buffer*>(allocate(memory, sizeof(Buffer)))) {}

void Hostcall::reset(const isa::Target& target) {
  if (buffer_.control != Buffer::Control()) reset_buffer();
  buffer_.doorbell = {};
  if (host_polls(target)) buffer_.doorbell.mailbox = 0;
  messages_.clear();
  next_id_ = held_words_ = 0;
  failure_.reset();
}

void Hostcall::reset_buffer() {
  buffer_.control = {};
  for (uint64_t i = 0; i < kPackets; ++i) buffer_.headers[i] = {.next = link_to(i + 1)};
}

void Hostcall::serve() {
  const std::scoped_lock lock(mutex_);
  // The packets of other waves may have gone unserved, and those waves must not wait for ever.
  if (failure_) throw WaveFault(*failure_);
  try {
    uint64_t link = std::atomic_ref(buffer_.control.ready_stack).exchange(0);
    for (uint64_t served = 0; link != 0; ++served) {
      if (served == kPackets) throw damage("its packets form a loop");
      const uint64_t index = link % kPackets;
      link = std::atomic_ref(buffer_.headers[index].next).load();  // before its wave reuses it
      serve_packet(index);
    }
  } catch (const WaveFault& fault) {
    failure_ = fault;
    throw;
  }
}

void Hostcall::serve_packet(uint64_t index) {
  const Buffer::Header header = buffer_.headers[index];
  if (header.service != Service::printf) {
    throw WaveFault{FaultKind::unsupported_instruction,
                    fmt::format("the kernel asks the host for {}, which is not implemented",
                                name_of(header.service))};
  }
  const size_t unfinished = messages_.size();
  for_each_lane(header.lanes, [&](unsigned lane) {
    Slot& slot = buffer_.payloads[index][lane];
    slot[0] = add_to_message(Slot(slot));
  });
  if (messages_.size() < unfinished) std::fflush(stdout);  // the kernel may never end
  std::atomic_ref(buffer_.headers[index].is_waiting).store(0);
}

uint64_t Hostcall::add_to_message(const Slot& part) {
  auto descriptor = std::bit_cast<Descriptor>(part[0]);
  if (descriptor.begins) {
    descriptor.begins = 0;
    descriptor.id = next_id_++;
    messages_.try_emplace(descriptor.id);
  }
  const auto message = messages_.find(descriptor.id);
  if (message == messages_.end()) throw damage("it continues a message that has not begun");
  std::vector<uint64_t>& words = message->second;
  words.insert(words.end(), part.begin() + 1, part.begin() + 1 + descriptor.words);
  if (words.empty()) throw damage("a message begins with nothing");
  held_words_ += descriptor.words;
  if (held_words_ > kMostHeldWords || messages_.size() > 64 * kPackets)
    throw damage("its messages do not end");
  if (!descriptor.ends) return std::bit_cast<uint64_t>(descriptor);

  std::FILE* const stream = (words.front() & 1) != 0 ? stderr : stdout;
  const uint64_t count = print_message(stream, std::as_bytes(std::span(words).subspan(1)));
  held_words_ -= words.size();
  messages_.erase(message);
  return count;
}

}  // namespace gfxsim::sim
