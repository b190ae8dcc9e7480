#pragma once

#include <cfenv>

#include "sim/state/mode.h"

namespace gfxsim::sim {

inline void set_host_rounding(Rounding rounding) {
  constexpr int kHost[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  std::fesetround(kHost[static_cast<unsigned>(rounding)]);
}

/// Gives this thread IEEE's default arithmetic for a while. We run inside other people's processes,
/// which may flush denormals, round upward or trap.
class DefaultHostFloat {
 public:
  DefaultHostFloat() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultHostFloat(const DefaultHostFloat&) = delete;
  DefaultHostFloat& operator=(const DefaultHostFloat&) = delete;
  ~DefaultHostFloat() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
};

}  // namespace gfxsim::sim
