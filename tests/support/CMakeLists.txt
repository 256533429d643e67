linkrec_library(test_support
  SOURCES naive_graph.cc naive_scores.cc planted_graph.cc
  PUBLIC linkrec_graph GTest::gmock)

linkrec_library(faulty_disk
  SOURCES faulty_disk.cc
  PUBLIC RocksDB::rocksdb-shared)
