linkrec_library(base
  SOURCES address.cc attempt.cc error.cc file_limit.cc matrix_product.cc memory.cc parallel.cc
          secrets.cc text.cc vector_math.cc version.cc
  PUBLIC $<BUILD_INTERFACE:Eigen3::Eigen> Threads::Threads
         absl::function_ref absl::status absl::statusor absl::strings fmt::fmt
  PRIVATE absl::cord absl::synchronization PkgConfig::utf8proc)
target_compile_definitions(linkrec_base PRIVATE LINKREC_VERSION="${PROJECT_VERSION}")
set_source_files_properties(vector_math.cc PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math")
