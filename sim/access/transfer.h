#pragma once

#include "sim/access/wave_addresses.h"

/// The general way to do any access, lane by lane. It serves lanes that are scattered over regions
/// or are about to fault. The lowest faulting lane is reported, before any lane has stored.
namespace gfxsim::sim {

void transfer(Wave& wave, const ir::Access& access);

/// For one whose addresses have been worked out.
void transfer(Wave& wave, const ir::Access& access, const WaveAddresses& addresses);

}  // namespace gfxsim::sim
