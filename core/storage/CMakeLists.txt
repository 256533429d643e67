linkrec_library(storage
  SOURCES data_folder.cc graph_loader.cc records.cc revision_mark.cc store.cc
  PUBLIC linkrec_graph
  PRIVATE RocksDB::rocksdb-shared)
