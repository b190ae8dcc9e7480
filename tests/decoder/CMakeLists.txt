# LLVM's disassembler and assembler in this process, and the instructions to try them on.
add_library(gfxsim_llvm_oracle STATIC
  llvm_differences.cpp llvm_oracle.cpp llvm_sweep.cpp sampler.cpp)
target_link_libraries(gfxsim_llvm_oracle PUBLIC gfxsim_isa gfxsim_decoder PRIVATE gfxsim_llvm)

gfxsim_test(decoder_test
  SOURCES decoder_test.cpp encoder_test.cpp llvm_test.cpp memory_class_test.cpp operands_test.cpp
  LIBRARIES gfxsim_llvm_oracle)

add_executable(llvm_sweep sweep_main.cpp)
target_link_libraries(llvm_sweep PRIVATE gfxsim_llvm_oracle)
