gfxsim_test(isa_test SOURCES operation_test.cpp target_test.cpp LIBRARIES gfxsim_isa)
target_compile_definitions(isa_test PRIVATE
  IMPLICIT_SNAPSHOT="${CMAKE_CURRENT_SOURCE_DIR}/implicit_operands.txt")

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(test spelling_test tablegen_test)
  add_test(NAME ${test} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${test}.py)
endforeach()
