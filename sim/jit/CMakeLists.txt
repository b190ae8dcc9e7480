find_package(asmjit REQUIRED)

# What to compile and when; IR to graphs; graphs to machine code.
target_sources(gfxsim_core PRIVATE jit.cpp)
target_sources(gfxsim_core PRIVATE
  algebra.cpp graph.cpp pieces.cpp primitives.cpp segment_accesses.cpp segment_builder.cpp)
target_sources(gfxsim_core PRIVATE
  allocator.cpp code_pages.cpp compiler.cpp emit_accesses.cpp emit_general.cpp emit_vector.cpp
  fallback.cpp schedule.cpp segment_emitter.cpp)
target_link_libraries(gfxsim_core PRIVATE asmjit::asmjit)
target_link_options(gfxsim_core PRIVATE LINKER:--wrap=stderr,--exclude-libs,ALL)
