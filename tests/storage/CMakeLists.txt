linkrec_test(storage
  SOURCES attribute_records_test.cc damage_test.cc inventory_test.cc store_test.cc
  LIBRARIES linkrec_faulty_disk linkrec_storage RocksDB::rocksdb-shared)
