#pragma once

#include <cstdint>

/// A route is a word that tells a lane where its value comes from in a cross-lane operation.
namespace gfxsim::sim::lane_route {

inline constexpr uint32_t kLane = 63;
inline constexpr uint32_t kOrZero = 64;    // an invalid source gives zero, and is otherwise skipped
inline constexpr uint32_t kNowhere = 128;  // the source is invalid, active or not
inline constexpr uint32_t kDisabled = 256;  // this lane is not written, whatever its source

}  // namespace gfxsim::sim::lane_route
