linkrec_test(base SOURCES text_test.cc)
