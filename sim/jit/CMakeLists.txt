find_package(asmjit REQUIRED)

target_sources(gfxsim_core PRIVATE body_emitter.cpp compiler.cpp primitives.cpp)
target_link_libraries(gfxsim_core PRIVATE asmjit::asmjit)
target_link_options(gfxsim_core PRIVATE LINKER:--wrap=stderr,--exclude-libs,ALL)
