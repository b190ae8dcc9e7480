find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# gfxsim_test(NAME SOURCES ... LIBRARIES ...): one GoogleTest program, run as one CTest test.
function(gfxsim_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

add_subdirectory(support)
add_subdirectory(isa)
add_subdirectory(decoder)
add_subdirectory(sim)
add_subdirectory(cli)
