linkrec_library(test_support
  SOURCES naive_attributes.cc naive_graph.cc naive_scores.cc planted_graph.cc
  PUBLIC linkrec_graph linkrec_messages GTest::gmock)

linkrec_library(faulty_disk
  SOURCES faulty_disk.cc
  PUBLIC RocksDB::rocksdb-shared)

linkrec_library(process SOURCES process.cc scratch_postgres.cc)
target_compile_definitions(linkrec_process
  PRIVATE LINKREC_BIN="${PROJECT_BINARY_DIR}/bin" LINKREC_SOURCE="${PROJECT_SOURCE_DIR}")

linkrec_library(cluster
  SOURCES cluster.cc
  PUBLIC linkrec_process
  PRIVATE linkrec_nats nlohmann_json::nlohmann_json PkgConfig::nats)
target_compile_definitions(linkrec_cluster PRIVATE LINKREC_NATS_SERVER="${servers}/nats-server")
