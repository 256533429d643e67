linkrec_library(base
  SOURCES error.cc text.cc version.cc
  PUBLIC absl::status absl::statusor absl::strings fmt::fmt
  PRIVATE absl::cord PkgConfig::utf8proc)
target_compile_definitions(linkrec_base PRIVATE LINKREC_VERSION="${PROJECT_VERSION}")
