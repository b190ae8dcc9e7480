#pragma once

#include <cstdint>
#include <string>

namespace gfxsim::sim {

/// What the 64 bytes of a kernel descriptor ask of a launch.
struct KernelDescriptor {
  uint32_t lds_bytes = 0;      // static, for each workgroup
  uint32_t scratch_bytes = 0;  // static, for each work-item
  uint32_t kernarg_bytes = 0;
  bool dynamic_stack = false;

  unsigned wave_size = 64;
  unsigned vgpr_count = 0;    // as allocated, AGPRs included where they share the file
  unsigned sgpr_count = 0;    // as allocated; all of them where the descriptor does not say
  unsigned accum_offset = 0;  // the first AGPR in a unified file
  uint32_t initial_mode = 0;  // laid out as the MODE register

  // User SGPRs, in the order in which they are loaded.
  bool private_segment_buffer = false;
  bool dispatch_pointer = false;
  bool queue_pointer = false;
  bool kernarg_pointer = false;
  bool dispatch_id = false;
  bool flat_scratch_init = false;
  bool private_segment_size = false;
  unsigned preload_offset = 0;  // in dwords
  unsigned preload_length = 0;
  unsigned user_sgpr_count = 0;

  // System SGPRs, which follow them.
  bool workgroup_id[3] = {};
  bool workgroup_info = false;
  bool private_segment = false;

  unsigned workitem_id_count = 1;  // 1 for X, 2 for X and Y, 3 for all
};

struct Kernel {
  std::string name;
  uint64_t entry = 0;  // its ELF virtual address
  KernelDescriptor descriptor;
};

}  // namespace gfxsim::sim
