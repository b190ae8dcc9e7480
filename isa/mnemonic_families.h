#pragma once

#include <array>
#include <string_view>

namespace gfxsim::isa {

/// How the instructions of all targets start in assembly. This tells one from other text, even if
/// it is misspelled or its target is not known.
inline constexpr std::array<std::string_view, 14> kMnemonicFamilies{
    "s_",      "v_",       "ds_",  "buffer_", "tbuffer_", "image_", "flat_",
    "global_", "scratch_", "lds_", "tensor_", "cluster_", "exp ",   "export "};

}  // namespace gfxsim::isa
