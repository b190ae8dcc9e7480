#pragma once

#include <cstdint>
#include <string>

namespace gfxsim::sim {

struct SourceLine {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;  // 0 if unknown
};

/// A line that brought in code which is written somewhere else.
struct Expansion {
  enum class Kind : uint8_t { inlined, macro, repeat, include };

  Kind kind;
  std::string name;  // of the function, the macro or the directive
  SourceLine source;
};

}  // namespace gfxsim::sim
