linkrec_library(base
  SOURCES error.cc text.cc
  PUBLIC absl::status absl::statusor absl::strings fmt::fmt
  PRIVATE absl::cord PkgConfig::utf8proc)
