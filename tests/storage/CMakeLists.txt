linkrec_test(storage
  SOURCES damage_test.cc inventory_test.cc store_test.cc
  LIBRARIES linkrec_faulty_disk linkrec_storage RocksDB::rocksdb-shared)
