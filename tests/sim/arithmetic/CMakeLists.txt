find_library(MPFR_LIBRARY mpfr REQUIRED)

gfxsim_test(arithmetic_test
  SOURCES accuracy_test.cpp compare_test.cpp numbers.cpp rounding_test.cpp samples.cpp
  LIBRARIES gfxsim_test_wave ${MPFR_LIBRARY})
