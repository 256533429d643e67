linkrec_library(test_support
  SOURCES naive_graph.cc
  PUBLIC linkrec_graph GTest::gmock)
