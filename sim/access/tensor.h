#pragma once

#include "sim/access/announcer.h"

/// For an access with a TileAddress.
namespace gfxsim::sim {

/// Copies the tile from global memory to LDS for a load, and back for a store.
void move_tile(Wave& wave, const ir::Access& access);

/// Tells of each piece that `move_tile` is about to copy.
void announce_tile(Wave& wave, const ir::Access& access, const Announcer& announcer);

}  // namespace gfxsim::sim
