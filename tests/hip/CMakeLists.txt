find_package(nlohmann_json REQUIRED)
find_library(GFXSIM_AMD_HIP libamdhip64.so.5 REQUIRED)

set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
set(hipcc hipcc -O2 -w
  --offload-arch=gfx803 --offload-arch=gfx900 --offload-arch=gfx90a --offload-arch=gfx1030)

# The RPATH leads to AMD's runtime, and would win over any search path.
cmake_path(GET GFXSIM_AMD_HIP PARENT_PATH amd_folder)
add_custom_command(OUTPUT cases cases.o DEPENDS programs/cases.hip programs/check.h
  COMMAND ${hipcc} -c ${programs}/cases.hip -o cases.o
  COMMAND ${hipcc} cases.o -o cases -Wl,--disable-new-dtags,-rpath,${amd_folder})
add_custom_command(OUTPUT cases6 DEPENDS cases.o gfxsim_hip6
  COMMAND c++ cases.o $<TARGET_FILE:gfxsim_hip6> -Wl,--allow-shlib-undefined -o cases6)
add_custom_command(OUTPUT streams DEPENDS programs/streams.hip programs/check.h
  COMMAND ${hipcc} -g ${programs}/streams.hip -o streams)
add_custom_command(OUTPUT linked DEPENDS programs/linked.hip
  COMMAND hipcc -O1 -g -w --offload-arch=gfx90a ${programs}/linked.hip -o linked)
add_custom_command(OUTPUT variables variables.co DEPENDS programs/variables.hip
  COMMAND hipcc -O1 -w --offload-arch=gfx90a ${programs}/variables.hip -o variables
  COMMAND hipcc -O1 -w --offload-arch=gfx1030 -DOTHER_BUILD --genco ${programs}/variables.hip
          -o variables.co)
add_custom_command(OUTPUT soak soak6 DEPENDS programs/soak.hip programs/check.h gfxsim_hip6
  COMMAND hipcc -std=c++17 -O1 -w --offload-arch=gfx90a -c ${programs}/soak.hip -o soak.o
  COMMAND hipcc --offload-arch=gfx90a soak.o -o soak
  COMMAND c++ soak.o $<TARGET_FILE:gfxsim_hip6> -Wl,--allow-shlib-undefined -o soak6)
add_custom_command(OUTPUT module.co DEPENDS programs/module.hip
  COMMAND ${hipcc} --genco ${programs}/module.hip -o module.co)
add_custom_command(OUTPUT hip6 DEPENDS programs/hip6.c programs/check.h gfxsim_hip6
  COMMAND cc ${programs}/hip6.c $<TARGET_FILE:gfxsim_hip6> -o hip6)
foreach(level 0 2)
  add_custom_command(OUTPUT unwritten_O${level} DEPENDS programs/unwritten.hip
    COMMAND hipcc -O${level} -w --offload-arch=gfx90a --offload-arch=gfx1030
            ${programs}/unwritten.hip -o unwritten_O${level})
endforeach()
add_custom_target(hip_programs
  DEPENDS linked soak variables unwritten_O0 unwritten_O2 cases cases6 streams module.co hip6)

gfxsim_test(hip_test
  SOURCES abi_test.cpp exec_test.cpp kpack_test.cpp library_test.cpp streams_test.cpp
    uninit_test.cpp verdict_test.cpp
  LIBRARIES gfxsim_test_support fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(hip_test PRIVATE
  GFXSIM_PROGRAM="$<TARGET_FILE:gfxsim>" GFXSIM_SOURCE_ROOT="${PROJECT_SOURCE_DIR}"
  GFXSIM_HIP_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}" GFXSIM_AMD_HIP="${GFXSIM_AMD_HIP}"
  GFXSIM_HIP5="$<TARGET_FILE:gfxsim_hip5>" GFXSIM_HIP6="$<TARGET_FILE:gfxsim_hip6>"
  GFXSIM_HIP7="$<TARGET_FILE:gfxsim_hip7>" __HIP_PLATFORM_AMD__)
target_compile_options(hip_test PRIVATE -O0)  # its time is spent in other programs
add_dependencies(hip_test gfxsim hip_programs)

gfxsim_test(hip_capture_test SOURCES capture_test.cpp LIBRARIES gfxsim_test_program)
target_compile_definitions(hip_capture_test PRIVATE GFXSIM_HIP_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(hip_capture_test hip_programs)

preload_sanitizer()
