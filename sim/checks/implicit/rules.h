#pragma once

#include <string_view>

#include "sim/plugin/finding.h"

namespace gfxsim::sim::implicit {

struct Rule {
  std::string_view id;
  Level level;
  std::string_view evidence;
};

inline constexpr std::string_view kUnset = "LLVM's AMDGPUUsage: a launch does not set it";
inline constexpr std::string_view kIndexing = "CDNA3 manual 3.6.1";

inline constexpr Rule kUnwrittenVcc{"unwritten-vcc", Level::finding, kUnset};
inline constexpr Rule kUnwrittenScc{"unwritten-scc", Level::finding, kUnset};
inline constexpr Rule kUnwrittenM0{"unwritten-m0", Level::finding, kUnset};
inline constexpr Rule kUndeclaredRead{"undeclared-read", Level::finding, kIndexing};
inline constexpr Rule kUndeclaredWrite{"undeclared-write", Level::finding, kIndexing};

inline constexpr Rule kRules[] = {kUnwrittenVcc, kUnwrittenScc, kUnwrittenM0, kUndeclaredRead,
                                  kUndeclaredWrite};

}  // namespace gfxsim::sim::implicit
