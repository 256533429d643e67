linkrec_library(evaluation
  SOURCES generators.cc
  PUBLIC linkrec_graph)
