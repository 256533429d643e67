add_executable(key_format_bench key_format_bench.cc)
target_link_libraries(key_format_bench
  PRIVATE linkrec_evaluation linkrec_storage RocksDB::rocksdb-shared)

add_executable(orfp_bench orfp_bench.cc)
target_link_libraries(orfp_bench PRIVATE linkrec_evaluation linkrec_files linkrec_training)

find_library(GRAPHBLAS_LIBRARY graphblas)
if(GRAPHBLAS_LIBRARY)
  add_subdirectory(peers)
endif()
