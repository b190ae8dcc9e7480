find_package(benchmark REQUIRED)

add_executable(decode_bench decode.cpp)
target_link_libraries(decode_bench PRIVATE gfxsim_llvm_oracle benchmark::benchmark_main)

add_executable(execute_bench execute.cpp)
target_link_libraries(execute_bench PRIVATE gfxsim_test_support benchmark::benchmark)
