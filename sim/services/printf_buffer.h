#pragma once

#include "sim/loader/code_object.h"
#include "sim/state/memory.h"

namespace gfxsim::sim {

/// Where OpenCL's `printf`, and HIP's with `-mprintf-kind=buffered`, leave a record of each call.
class PrintfBuffer {
 public:
  /// Each `index` has its own address. Throws InputError if there are too many.
  PrintfBuffer(Memory& memory, size_t index);

  uint64_t address() const { return region_.base; }

  /// Prints the records, whose formats are in the code's metadata, and empties the buffer.
  void drain(const CodeObject& code);

  bool is_taken = false;  // by a running launch

 private:
  void clear(size_t used);

  const Region& region_;
};

}  // namespace gfxsim::sim
