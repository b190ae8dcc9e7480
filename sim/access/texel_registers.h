#pragma once

#include "sim/access/texel_format.h"
#include "sim/ir/access.h"
#include "sim/state/wave.h"

namespace gfxsim::sim {

/// The components of each lane's texel, in the rows from `first`.
class TexelRegisters {
 public:
  TexelRegisters(const Wave& wave, const ir::Texels& texels, Slot first)
      : wave_(wave), texels_(texels), first_(first) {}

  Components read(unsigned lane) const;
  void write(unsigned lane, const Components& values) const;

 private:
  void for_each_component(unsigned lane, auto visit) const;

  const Wave& wave_;
  const ir::Texels& texels_;
  Slot first_;
};

}  // namespace gfxsim::sim
