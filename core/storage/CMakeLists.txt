linkrec_library(storage
  SOURCES attribute_records.cc backups.cc data_folder.cc database.cc feedback_records.cc
          graph_loader.cc inventory.cc paged_records.cc record_types.cc
          records.cc revision_mark.cc store.cc store_erasure.cc store_models.cc
          store_reader.cc store_repair.cc
          store_snapshots.cc sync_records.cc
  PUBLIC linkrec_graph
  PRIVATE RocksDB::rocksdb-shared)
