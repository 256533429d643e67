linkrec_library(base
  SOURCES
    address.cc
    attempt.cc
    background_pool.cc
    error.cc
    file_limit.cc
    memory.cc
    parallel.cc
    priority.cc
    secrets.cc
    text.cc
    version.cc
  PUBLIC Threads::Threads absl::function_ref absl::status absl::statusor absl::strings fmt::fmt
  PRIVATE absl::cord absl::synchronization PkgConfig::utf8proc)
target_compile_definitions(linkrec_base PRIVATE LINKREC_VERSION="${PROJECT_VERSION}")
