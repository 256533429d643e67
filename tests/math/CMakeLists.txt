linkrec_test(math
  SOURCES
    kernels_test.cc
  LIBRARIES linkrec_math)
