#pragma once

#include <cstdint>
#include <optional>

#include "sim/access/image_descriptor.h"
#include "sim/access/texel_format.h"
#include "sim/ir/access.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

ImageDescriptor read_image_descriptor(const Wave& wave, const isa::Target& target,
                                      const ir::TexelAddress& address);

uint32_t image_coordinate(const Wave& wave, const ir::TexelAddress& address, unsigned lane,
                          unsigned i);

/// DMASK gives an atomic its size, so it can ask for one that does not fit. `why` says how.
[[noreturn]] void wrong_atomic_size(unsigned bytes, std::string_view why);

/// One execution of an image instruction that reaches memory.
class Image {
 public:
  /// Throws a WaveFault unless the descriptor is of a plain linear image in a known format.
  Image(const Wave& wave, const ir::Access& access, const ImageDescriptor& descriptor);

  const TexelFormat& format() const { return format_; }

  /// None if the lane's texel is outside the image.
  std::optional<uint64_t> address(unsigned lane) const;

 private:
  const Wave& wave_;
  const ir::TexelAddress& address_;
  ImageDescriptor descriptor_;
  TexelFormat format_;
};

}  // namespace gfxsim::sim
