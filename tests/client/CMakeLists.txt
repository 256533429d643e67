linkrec_test(client
             SOURCES attribute_reader_test.cc edge_reader_fuzzer.cc edge_reader_test.cc load_test.cc
                     spool_test.cc
             LIBRARIES linkrec_files linkrec_load ZLIB::ZLIB)
target_compile_definitions(client_test PRIVATE LINKREC_FUZZ_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

if(LINKREC_SANITIZE MATCHES "fuzzer")
  add_executable(edge_reader_fuzzer edge_reader_fuzzer.cc)
  target_link_libraries(edge_reader_fuzzer PRIVATE linkrec_files)
  target_link_options(edge_reader_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
