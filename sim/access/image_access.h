#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/access/image_descriptor.h"
#include "sim/access/texel_format.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// An image instruction, whose descriptor is known only when it runs.
struct ImageAccess {
  const isa::Target* target;
  Slot descriptor;
  unsigned descriptor_words;
  std::array<Slot, 4> address;      // rows
  bool half_addresses;              // A16
  std::optional<ImageShape> shape;  // the instruction says, from GFX10
  bool declares_array;              // before that, only whether it gives a slice
  bool has_level;

  ImageDescriptor read_descriptor(const Wave& wave) const;
  uint32_t address_component(const Wave& wave, unsigned lane, unsigned i) const;
};

/// One execution of an image instruction that reaches memory.
class Image {
 public:
  /// Throws a WaveFault unless the descriptor is of a plain linear image in a known format.
  Image(const Wave& wave, const ImageAccess& access, const ImageDescriptor& descriptor,
        bool halves);

  const TexelFormat& format() const { return format_; }

  /// None if the lane's texel is outside the image.
  std::optional<uint64_t> address(unsigned lane) const;

 private:
  const Wave& wave_;
  const ImageAccess& access_;
  ImageDescriptor descriptor_;
  TexelFormat format_;
};

}  // namespace gfxsim::sim
