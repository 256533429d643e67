linkrec_test(storage SOURCES store_test.cc LIBRARIES linkrec_storage RocksDB::rocksdb-shared)
