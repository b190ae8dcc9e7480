# The core, which every front end uses. Each subfolder adds its own sources and libraries.
add_library(gfxsim_core SHARED)
set_target_properties(gfxsim_core PROPERTIES
  OUTPUT_NAME gfxsim-core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gfxsim_core PRIVATE gfxsim_isa gfxsim_decoder PUBLIC fmt::fmt)
target_link_options(gfxsim_core PRIVATE LINKER:-Bsymbolic-functions)
target_sources(gfxsim_core PRIVATE keep_statics.cpp)
target_link_options(gfxsim_core PRIVATE LINKER:--wrap=__cxa_atexit LINKER:-z,nodelete)

# The bodies of operations, once for each back end.
foreach(backend portable recorder avx2)
  add_library(gfxsim_${backend} OBJECT EXCLUDE_FROM_ALL)
  set_target_properties(gfxsim_${backend} PROPERTIES CXX_VISIBILITY_PRESET hidden)
  string(TOUPPER ${backend} name)
  target_compile_definitions(gfxsim_${backend} PRIVATE GFXSIM_FOR_${name})
endforeach()
target_compile_options(gfxsim_portable PRIVATE -frounding-math -fno-math-errno)
target_compile_options(gfxsim_recorder PRIVATE -O0)
target_compile_options(gfxsim_avx2 PRIVATE
  -mavx2 -mfma -mf16c -mbmi -mbmi2 -Wno-ignored-attributes $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)

# The linker keeps the first copy of an inline function, so the AVX2 objects come last.
target_link_libraries(gfxsim_core PRIVATE gfxsim_portable gfxsim_recorder)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_link_libraries(gfxsim_core PRIVATE gfxsim_avx2)
endif()

add_subdirectory(loader)
add_subdirectory(state)
add_subdirectory(semantics)
add_subdirectory(matrix)
add_subdirectory(ir)
add_subdirectory(access)
add_subdirectory(lowering)
add_subdirectory(passes)
add_subdirectory(interp)
add_subdirectory(jit)
add_subdirectory(services)
add_subdirectory(plugin)
add_subdirectory(checks)
add_subdirectory(runtime)
add_subdirectory(report)
add_subdirectory(profile)
add_subdirectory(trace)
