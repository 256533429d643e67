linkrec_test(base SOURCES kernels_test.cc text_test.cc)
