#pragma once

namespace gfxsim::cli {

enum class ExitStatus : int { ok = 0, findings = 1, bad_input = 2, fault = 3 };

}  // namespace gfxsim::cli
