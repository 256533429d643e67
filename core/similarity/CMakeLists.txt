linkrec_library(similarity
  SOURCES formulas.cc pair_strength.cc two_hop_walk.cc
  PUBLIC linkrec_graph)
