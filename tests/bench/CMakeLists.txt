# It asks jemalloc for its statistics, and sanitizers bring their own allocator.
if(NOT LINKREC_SANITIZE)
  add_executable(attributes_bench attributes_bench.cc)
  target_link_libraries(attributes_bench PRIVATE linkrec_allocator linkrec_training)
endif()

add_executable(key_format_bench key_format_bench.cc)
target_link_libraries(key_format_bench
  PRIVATE linkrec_evaluation linkrec_storage RocksDB::rocksdb-shared)

add_executable(orfp_bench orfp_bench.cc)
target_link_libraries(orfp_bench PRIVATE linkrec_evaluation linkrec_files linkrec_training)

find_library(GRAPHBLAS_LIBRARY graphblas)
if(GRAPHBLAS_LIBRARY)
  add_subdirectory(peers)
endif()
