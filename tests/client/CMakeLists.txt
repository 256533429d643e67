linkrec_test(client SOURCES edge_reader_test.cc LIBRARIES linkrec_files)
