# The core, which every front end uses. Each subfolder adds its own sources and libraries.
add_library(gfxsim_core SHARED)
set_target_properties(gfxsim_core PROPERTIES
  OUTPUT_NAME gfxsim LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gfxsim_core PRIVATE gfxsim_isa gfxsim_decoder PUBLIC fmt::fmt spdlog::spdlog)

add_subdirectory(loader)
add_subdirectory(state)
add_subdirectory(launch)
