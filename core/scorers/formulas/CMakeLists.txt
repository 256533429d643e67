linkrec_library(formulas
  SOURCES
    first_hop.cc
    formulas.cc
    pair_strength.cc
    two_hop_walk.cc
  PUBLIC linkrec_graph)
# Lists and pairs agree to the last bit only if neither has its products and sums fused.
target_compile_options(linkrec_formulas PRIVATE -ffp-contract=off)
