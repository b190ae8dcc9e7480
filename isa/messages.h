#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "isa/target.h"

namespace gfxsim::isa {

/// What s_sendmsg and s_sendmsg_rtn send. An id means different messages on different targets.
struct Message {
  std::string_view name;  // without LLVM's prefix, MSG_
  uint8_t id;
  Sets sets;
  bool reads_m0 = false;
};

/// The immediate of s_sendmsg. GFX11 widened the id and dropped the rest.
struct MessageField {
  MessageField(const Target& target, uint64_t immediate);

  unsigned id;
  unsigned operation = 0;
  unsigned stream = 0;
};

/// Those of every target.
std::span<const Message> messages();

/// Null if the target has no message of that id.
const Message* message(const Target& target, unsigned id);

/// Whether any target has that name, in either case and with or without MSG_.
bool is_message_name(std::string_view name);

/// Throws InputError, and tells an unknown name from one that only other targets have.
const Message& message_named(const Target& target, std::string_view name);

}  // namespace gfxsim::isa
