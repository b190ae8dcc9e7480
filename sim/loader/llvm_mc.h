#pragma once

#include <string>
#include <vector>

#include "sim/loader/bytes.h"

namespace gfxsim::sim {

struct Assembled {
  enum Ending : uint8_t {
    succeeded,
    failed,
    blocked,  // it was stopped while it waited for input
  };

  Ending ending;
  SharedBytes output;  // the object, or else the complaints
};

/// Runs the newest llvm-mc on PATH over `source`. A few lines of macros can ask for any amount of
/// work, so its time, memory and output are limited. Throws InputError if it is missing or passes a
/// limit. It never outlives this process.
Assembled run_llvm_mc(std::vector<std::string> options, std::string_view source);

}  // namespace gfxsim::sim
