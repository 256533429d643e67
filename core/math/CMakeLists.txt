linkrec_library(math
  SOURCES
    matrix_product.cc
    vector_math.cc
  PUBLIC linkrec_base Eigen3::Eigen)
set_source_files_properties(vector_math.cc PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math")
