# The whole matrix and longer random runs are for a person to start: see README.md.
function(differential_test name)
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${GFXSIM_TEST_PYTHON} -B -m tests.differential ${ARGN} --gfxsim $<TARGET_FILE:gfxsim>)
  set_tests_properties(${name} PROPERTIES PROCESSORS 2)
endfunction()

differential_test(differential_suite suite --sample)
# This configuration computes the padding of a `short3` from a register that it never wrote.
differential_test(differential_padding suite --only vectors --target gfx1100 --level 2 --wave 32)
differential_test(differential_random random)
