#pragma once

#include <optional>
#include <string>

#include "sim/trace/reader.h"

namespace gfxsim::sim::trace {

/// Where two traces first part.
struct Difference {
  /// What one of the traces has there.
  struct Side {
    std::string what;
    std::optional<Site> site;
    std::optional<unsigned> wave;
    std::optional<unsigned> lane;
  };

  std::string summary;
  std::array<Side, 2> sides;
  std::optional<Extent> workgroup;
  uint64_t launch = 0;  // counted from 0
  std::string kernel;
};

struct Comparison {
  std::optional<Difference> difference;

  // How much was found equal.
  uint64_t instructions = 0;  // in launches of one binary
  uint64_t stored_bytes = 0;  // in launches of two

  bool has_records = false;

  /// Launches of two binaries had atomics or stores to global variables, and a trace does not hold
  /// what those left.
  bool lacks_outcome = false;
};

/// Throws InputError if the traces cannot be compared, because they were filtered differently.
Comparison compare(Reader& a, Reader& b);

}  // namespace gfxsim::sim::trace
