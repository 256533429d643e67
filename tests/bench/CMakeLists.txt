add_executable(key_format_bench key_format_bench.cc)
target_link_libraries(key_format_bench
  PRIVATE linkrec_evaluation linkrec_storage RocksDB::rocksdb-shared)
