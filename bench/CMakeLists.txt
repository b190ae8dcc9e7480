find_package(benchmark REQUIRED)

add_executable(decode_bench decode.cpp)
target_link_libraries(decode_bench PRIVATE gfxsim_llvm_oracle benchmark::benchmark_main)
